// A small sales server that follows Revspire's public page. It is not Revspire's product.
import { once } from 'node:events';
import { BelayError, defineTool } from 'mcp-belay';
import { z } from 'zod';
import { runIfMain, serveExample } from '../vendor-example.js';

const pitch = { pitch_id: z.string() };

/** Each tool is a thin front for one route of a backend: name, kind, route, description and arguments. */
const TOOLS = [
  ['search.query_content', 'read', 'GET /content', 'Search the content library', { query: z.string() }],
  ['pitch.get_buyer_journey', 'read', 'GET /journey', 'What the buyer did with a pitch', pitch],
  ['pitch.create_email_draft', 'write', 'POST /drafts', 'Draft an email for a pitch', pitch],
  ['analytics.fetch_pitch', 'read', 'GET /analytics', "A pitch's figures", pitch],
  ['analytics.chat_grounded', 'read', 'GET /answer', 'Ask about the figures', { question: z.string() }],
  ['dealroom.list', 'read', 'GET /dealrooms', 'List the deal rooms', {}],
  ['dealroom.create_from_playbook', 'write', 'POST /dealrooms', 'Open a deal room', { playbook: z.string() }],
];

/** Stands in for `fetch` to the backend. It never answers for the pitch `silence`, and fails for `outage`. */
function demoBackend() {
  const content = ['Pricing guide', 'Security overview'];
  const journeys = new Map([['demo', ['opened', 'read', 'shared']]]);
  const drafts = [];
  const dealrooms = [];
  const add = (list, fields) => list[list.push({ id: list.length + 1, ...fields }) - 1];
  const routes = {
    'GET /content': ({ query }) => ({ titles: content.filter((title) => title.includes(query)) }),
    'GET /journey': ({ pitch_id }) => ({ steps: journeys.get(pitch_id) }),
    'POST /drafts': ({ pitch_id, viewer_id }) => add(drafts, { pitch_id, owner: viewer_id }),
    'GET /analytics': ({ pitch_id }) => ({ events: journeys.get(pitch_id).length }),
    'GET /answer': () => ({ answer: `There are ${dealrooms.length} deal rooms and ${drafts.length} drafts.` }),
    'GET /dealrooms': () => ({ dealrooms }),
    'POST /dealrooms': ({ playbook, viewer_id }) => add(dealrooms, { playbook, owner: viewer_id }),
  };
  return async (route, args, signal) => {
    if (args.pitch_id === 'silence') await once(signal, 'abort');
    if (args.pitch_id === 'outage') return new Response(null, { status: 503 });
    if ('pitch_id' in args && !journeys.has(args.pitch_id)) return new Response(null, { status: 404 });
    return Response.json(routes[route](args));
  };
}

export function start({ backend = demoBackend(), ...options } = {}) {
  const tools = TOOLS.map(([name, kind, route, description, fields]) =>
    defineTool({
      name,
      description,
      kind,
      input: z.object({ ...fields, viewer_id: z.string().optional(), org_id: z.string().optional() }),
      async run(args, { signal }) {
        const response = await backend(route, args, signal);
        if (response.ok) return response.json();
        const { status } = response;
        // This backend checks a request before it acts, so its 4xx means that nothing was changed.
        const effect = status < 500 ? 'none' : 'unknown';
        throw new BelayError('UPSTREAM_ERROR', `${route} answered ${status}.`, { effect, details: { route, status } });
      },
    }),
  );
  return serveExample(import.meta.url, tools, options);
}

await runIfMain(import.meta.url, start);
