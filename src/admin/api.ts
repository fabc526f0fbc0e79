import { z } from 'zod';
import type { HttpReply, HttpRequest } from '../edge/http-types.js';
import { CODES, codeSlug } from '../errors/codes.js';
import { VERSION } from '../runtime/version.js';
import type { AdminOptions } from './admin.js';
import { auditFilter, BadRequest } from './audit-filter.js';
import { isFailure } from './outcomes.js';
import { json, refusal, wrongMethod } from './replies.js';
import { MAX_MINUTES, type Timeline } from './timeline.js';
import type { Totals } from './totals.js';
import { findUnknown, resolveWrite } from './unknown-writes.js';
import type { About, Overview, RequestView, ToolView, UnknownWrites } from './views.js';

type Query = Readonly<Record<string, string>>;

const AUDIT_PAGE = 50;
const WRITES_PAGE = 200;
const resolution = z.object({ id: z.string().min(1), effect: z.enum(['applied', 'none']) });

/** The console's data and its one action, for a request that has shown the admin credential. */
export function consoleApi({ store, status, clock, logger, config }: AdminOptions, totals: Totals, timeline: Timeline) {
  const about = (): About => ({
    version: VERSION,
    codes: Object.fromEntries(
      Object.entries(CODES).map(([code, { meaning, fix }]) => [
        code,
        { meaning, fix, page: `docs/errors/${codeSlug(code)}` },
      ]),
    ),
  });

  /** Never waits for the store, so that it still answers when the store is what failed. */
  function overview(query: Query): Overview {
    const minutes = Number(query.minutes ?? 5);
    if (!(minutes > 0 && minutes <= MAX_MINUTES && minutes % 5 === 0)) {
      throw new BadRequest(`minutes must be a multiple of 5, up to ${MAX_MINUTES}.`);
    }
    const now = clock.now();
    return {
      now,
      ...timeline.traffic(now, minutes),
      servers: status.servers(),
      load: status.load(),
      store: { type: config().store.type, durable: store.durable, fault: store.fault },
    };
  }

  const tools = (): ToolView[] =>
    status.tools().map(({ name, server, description, policy, sources }) => {
      let calls = 0;
      let failures = 0;
      for (const [outcome, count] of totals.tools.get(name)?.outcomes ?? []) {
        calls += count;
        if (isFailure(outcome)) failures += count;
      }
      return { name, server, description, policy, sources, calls, failures };
    });

  const audit = (query: Query) =>
    store.audit.read(auditFilter(query, clock.now()), { order: 'newest', limit: AUDIT_PAGE, cursor: query.cursor });

  async function request(query: Query): Promise<RequestView> {
    const { requestId } = auditFilter(query, clock.now());
    if (!requestId) throw new BadRequest('Give a requestId.');
    const { records } = await store.audit.read({ requestId }, { order: 'oldest', limit: AUDIT_PAGE });
    const settled = records.length > 0 && records.at(-1)?.effect !== 'unknown';
    return { records, unknown: settled ? undefined : await findUnknown(store, requestId) };
  }

  async function writes(): Promise<UnknownWrites> {
    const found = await store.writes.unknown(WRITES_PAGE + 1);
    return { writes: found.slice(0, WRITES_PAGE), more: found.length > WRITES_PAGE };
  }

  async function resolve(_: Query, http: HttpRequest) {
    const { id, effect } = parseResolution(await http.text(4096));
    const record = await resolveWrite(store, clock, { id, effect, operator: 'console' });
    logger.info({ requestId: record.target, effect }, 'An operator resolved a write');
    return record;
  }

  const endpoints = new Map<string, (query: Query, request: HttpRequest) => unknown>(
    Object.entries({ about, overview, tools, audit, request, writes, resolve }),
  );

  return async (name: string, http: HttpRequest, url: URL): Promise<HttpReply> => {
    const endpoint = endpoints.get(name);
    if (!endpoint) return refusal(404, { message: 'The console has no such endpoint.' });
    const method = endpoint === resolve ? 'POST' : 'GET';
    if (http.method !== method) return wrongMethod(method);
    try {
      return json(await endpoint(Object.fromEntries(url.searchParams), http));
    } catch (error) {
      if (error instanceof BadRequest) return refusal(400, { message: error.message });
      logger.debug({ err: error }, 'The console could not read the store');
      return refusal(503, { message: `The store did not answer: ${error instanceof Error ? error.message : error}` });
    }
  };
}

function parseResolution(body = ''): z.infer<typeof resolution> {
  try {
    return resolution.parse(JSON.parse(body));
  } catch {
    throw new BadRequest('Send JSON with an id, and an effect of "applied" or "none".');
  }
}
