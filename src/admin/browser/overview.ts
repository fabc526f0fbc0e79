import type { ServerStatus } from '../status.js';
import type { Overview } from '../views.js';
import { get } from './api.js';
import { type Child, h, update } from './dom.js';
import { count, time } from './format.js';
import {
  badge,
  caller,
  card,
  code,
  empty,
  explain,
  heading,
  muted,
  notice,
  outcomeLink,
  prose,
  table,
} from './parts.js';
import { trafficPanel } from './traffic.js';
import { href, type Page, type View } from './view.js';

const RANGES = { 5: '5 min', 15: '15 min', 60: '1 hour' };

export const overview: View = (page) => {
  const minutes = page.query.minutes ?? '5';
  const ranges = Object.entries(RANGES).map(([value, label]) =>
    h('a', { href: href('overview', { minutes: value }), 'aria-current': value === minutes && 'true' }, label),
  );
  const traffic = trafficPanel();
  const alerts = h('div', { class: 'stack' });
  const failing = h('div');
  const limited = h('div');
  const health = h('div');

  page.poll(async () => {
    const data = await get('overview', { minutes });
    traffic.show(data, data.load.calls);
    update(alerts, ...alertsOf(data));
    update(failing, failingTable(page, data, minutes));
    update(limited, ...limitedTable(data));
    update(health, serverTable(data.servers), storeLine(data.store));
  });

  return [
    heading(
      'Overview',
      'Tool calls on this instance, live.',
      h('nav', { class: 'segments', 'aria-label': 'Time range' }, ...ranges),
    ),
    alerts,
    ...traffic.elements,
    card('What is failing', failing),
    h('div', { class: 'pair' }, card('Who is being limited', limited), card('Upstream servers', health)),
  ];
};

const alertsOf = ({ store, servers }: Overview): Child[] => [
  store.fault !== undefined && notice('bad', h('b', {}, 'The store is down, so writes are refused. '), store.fault),
  ...servers
    .filter(({ state }) => state === 'down')
    .map(({ name, fault }) => notice('bad', h('b', {}, `${name} is down. `), fault)),
];

function failingTable(page: Page, { failing }: Overview, minutes: string): HTMLElement {
  if (failing.length === 0) return empty('No call has failed', 'Failed calls are grouped here by code and tool.');
  const records = ({ code, tool }: Overview['failing'][number]['row']) =>
    href('audit', {
      // The names in brackets, and OTHER, each stand for many.
      tool: /^\((unknown|other)\)$/.test(tool) ? undefined : tool,
      ...(code === 'OTHER' ? { failed: 'true' } : { outcome: code }),
      since: `${minutes}m`,
    });
  return table(
    [
      { title: 'Code', style: 'tight', cell: ({ row }) => outcomeLink(page, row.code) },
      { title: 'Tool', style: 'whole', cell: ({ row }) => code(row.tool) },
      {
        title: 'Calls',
        style: 'number',
        cell: (entry) => h('a', { href: records(entry.row), title: 'Show these calls' }, count(entry.count)),
      },
      { title: 'Latest', style: 'tight', cell: ({ lastAt }) => time(lastAt) },
      {
        title: 'What to do',
        cell: ({ row }) =>
          muted(...prose(explain(page, row.code)?.fix ?? "The tool's own code. Open its calls to see which.")),
      },
    ],
    failing,
  );
}

function limitedTable({ limited, total }: Overview): Child[] {
  if (limited.length === 0)
    return [empty('Nobody is being limited', 'Callers who reach a rate limit appear here, not in the audit trail.')];
  const unnamed = limited.reduce((left, entry) => left - entry.count, total.failures.RATE_LIMITED ?? 0);
  return [
    table(
      [
        { title: 'Caller', cell: ({ row }) => caller(row) },
        { title: 'Tool', cell: ({ row }) => h('a', { href: href('tools', { name: row.tool }) }, code(row.tool)) },
        { title: 'Refused', style: 'number', cell: (entry) => count(entry.count) },
        { title: 'Latest', style: 'tight', cell: ({ lastAt }) => time(lastAt) },
      ],
      limited,
    ),
    unnamed > 0 && h('p', { class: 'footnote' }, `Refusals not listed: ${count(unnamed)}.`),
  ];
}

function serverTable(servers: readonly ServerStatus[]): HTMLElement {
  if (servers.length === 0) return empty('No upstream servers', 'Add one under ', code('servers'), ' in the config.');
  const state = ({ state, breaker }: ServerStatus) => [
    badge(({ up: 'good', starting: 'warn', down: 'bad' } as const)[state], state),
    breaker === 'open' && badge('bad', 'breaker open'),
  ];
  return table(
    [
      { title: 'Server', cell: ({ name }) => name },
      { title: 'State', cell: state },
      { title: 'Protocol', cell: ({ era }) => (era ? { modern: '2026', legacy: '2025' }[era] : '–') },
      { title: 'Instances', style: 'number', cell: ({ instances }) => count(instances) },
      { title: 'Restarts', style: 'number', cell: ({ restarts }) => count(restarts) },
    ],
    servers,
  );
}

const storeLine = ({ type, durable }: Overview['store']) =>
  h(
    'p',
    { class: 'footnote' },
    'Store: ',
    code(type),
    durable ? '. Keys survive a restart.' : '. Keys may not survive a restart.',
  );
