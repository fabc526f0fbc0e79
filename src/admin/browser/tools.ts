import type { Policy } from '../../config/types.js';
import type { ToolView } from '../views.js';
import { get } from './api.js';
import { h } from './dom.js';
import { bytes, count, duration, plural } from './format.js';
import { badge, code, empty, field, heading, muted, table } from './parts.js';
import { href, type View } from './view.js';

const SHOWN = 200;

const rate = ({ rateLimit }: Policy) =>
  rateLimit ? `${count(rateLimit.limit)} in ${duration(rateLimit.windowMs)} per ${rateLimit.per}` : 'off';

/** Each setting's name in the config file, and its value in words. */
const SETTINGS: { readonly [Key in keyof Policy]-?: readonly [string, (policy: Policy) => string] } = {
  enabled: ['enabled', ({ enabled }) => String(enabled)],
  kind: ['kind', ({ kind }) => kind],
  scopes: ['scopes', ({ scopes }) => scopes.join(', ') || 'none'],
  feature: ['feature', ({ feature }) => feature ?? 'none'],
  identity: [
    'identity',
    ({ identity }) =>
      Object.entries(identity)
        .map((pair) => pair.join(' = '))
        .join(', ') || 'none',
  ],
  rateLimit: ['rateLimit', rate],
  timeoutMs: ['timeout', ({ timeoutMs }) => duration(timeoutMs)],
  maxTimeoutMs: ['maxTimeout', ({ maxTimeoutMs }) => duration(maxTimeoutMs)],
  maxResultBytes: ['maxResult', ({ maxResultBytes }) => bytes(maxResultBytes)],
  concurrency: ['concurrency', ({ concurrency }) => String(concurrency ?? 'no limit')],
  queue: ['queue', ({ queue }) => count(queue)],
  idempotency: ['idempotency', ({ idempotency }) => idempotency],
  graceMs: ['grace', ({ graceMs }) => duration(graceMs)],
  replayMs: ['replay', ({ replayMs }) => duration(replayMs)],
  replayFailures: ['replayFailures', ({ replayFailures }) => String(replayFailures ?? 'unless the key is derived')],
  onUnknown: ['onUnknown', ({ onUnknown }) => onUnknown],
};
const FOR_WRITES: readonly string[] = ['idempotency', 'graceMs', 'replayMs', 'replayFailures', 'onUnknown'];

export const tools: View = (page) => {
  const search = h('input', { type: 'search', value: page.query.name, placeholder: 'Name or server' });
  const list = h('section', { class: 'card' });

  page.attempt(async () => {
    const all = await get('tools');
    const show = () => {
      const wanted = search.value.trim().toLowerCase();
      const found = all.filter(({ name, server }) => `${name}\n${server}`.toLowerCase().includes(wanted));
      list.replaceChildren(...found.slice(0, SHOWN).map((tool) => entry(tool, tool.name === page.query.name)));
      if (all.length === 0)
        list.append(empty('No tools', 'Tools appear once a server is up. The overview shows the state of each.'));
      else if (found.length === 0)
        list.append(empty('No tool matches', `Clear the filter to see ${plural(all.length, 'tool')}.`));
      else if (found.length > SHOWN)
        list.append(h('p', { class: 'footnote' }, `Filter to see the other ${count(found.length - SHOWN)}.`));
    };
    search.addEventListener('input', show);
    show();
  });

  return [
    heading('Tools', 'Open a tool to see its policy, and where each setting came from.', field('Filter', search)),
    list,
  ];
};

function entry(tool: ToolView, open: boolean): HTMLElement {
  const { name, server, description, policy, sources, calls, failures } = tool;
  const keys = (Object.keys(SETTINGS) as (keyof Policy)[]).filter(
    (key) => policy.kind === 'write' || !FOR_WRITES.includes(key),
  );
  const source = (from = 'built-in') => (from === 'built-in' ? muted(from) : h('code', { class: 'set' }, from));
  return h(
    'details',
    { class: 'tool', open },
    h(
      'summary',
      {},
      h('span', { class: 'name' }, code(name), muted(server)),
      h(
        'span',
        {},
        policy.enabled ? badge(policy.kind === 'write' ? 'warn' : 'plain', policy.kind) : badge('bad', 'disabled'),
      ),
      muted(policy.rateLimit ? rate(policy) : 'no rate limit'),
      h(
        'span',
        { title: 'Since Belay started' },
        plural(calls, 'call'),
        failures > 0 && muted(`, ${count(failures)} failed`),
      ),
    ),
    h('p', { class: 'description' }, description ?? muted('No description.')),
    h('p', { class: 'description' }, h('a', { href: href('audit', { tool: name }) }, 'Show its calls')),
    table(
      [
        { title: 'Setting', style: 'tight', cell: (key) => code(SETTINGS[key][0]) },
        { title: 'Value', cell: (key) => SETTINGS[key][1](policy) },
        { title: 'From', cell: (key) => source(sources[key]) },
      ],
      keys,
    ),
  );
}
