import type { AuditPage, AuditRecord } from '../../stores/store.js';
import { get } from './api.js';
import { h, onSubmit } from './dom.js';
import { latency } from './format.js';
import {
  badge,
  type Column,
  caller,
  code,
  effectBadge,
  empty,
  field,
  heading,
  outcomeLink,
  requestLink,
  table,
  tableRows,
  when,
} from './parts.js';
import { href, type Page, type View } from './view.js';

export const recordColumns = (page: Page): Column<AuditRecord>[] => [
  { title: 'Request', style: 'tight', cell: ({ requestId }) => requestLink(requestId) },
  { title: 'Time', style: 'tight', cell: ({ at }) => when(at) },
  { title: 'Caller', cell: caller },
  { title: 'Tool', cell: ({ tool }) => code(tool) },
  {
    title: 'Outcome',
    cell: ({ outcome, replayed }) => [outcomeLink(page, outcome), replayed && badge('plain', 'replay')],
  },
  { title: 'Effect', style: 'tight', cell: ({ effect }) => effectBadge(effect) },
  {
    title: 'Took',
    style: 'number',
    cell: ({ outcome, durationMs }) => latency(outcome === 'STARTED' ? undefined : durationMs),
  },
];

export const audit: View = (page) => {
  const results = h('section', { class: 'card trail' });
  const columns = recordColumns(page);

  page.attempt(async () => {
    let latest = await get('audit', page.query);
    if (latest.records.length === 0 && !latest.more) return results.append(nothing(page));
    const list = table(columns, latest.records);
    const older = h('button', { type: 'button' }, 'Show older');
    const footer = h('p', { class: 'footnote', hidden: !latest.more }, older);
    const extend = (next: AuditPage) => {
      const rows = tableRows(columns, next.records);
      list.tBodies[0]?.append(...rows);
      rows[0]?.querySelector('a')?.focus();
      footer.hidden = !next.more;
      latest = next;
    };
    older.addEventListener('click', async () => {
      older.disabled = true;
      await page.attempt(async () => extend(await get('audit', { ...page.query, cursor: latest.cursor })));
      older.disabled = false;
    });
    results.append(list, footer);
  });

  return [
    heading('Audit trail', 'Who called what, newest first. Arguments, results and tokens are never recorded.'),
    filters(page),
    results,
  ];
};

function nothing({ query }: Page): HTMLElement {
  if (Object.keys(query).length === 0)
    return empty('No calls yet', 'Every tool call appears here, unless it was rate-limited.');
  return empty(
    'No record matches',
    'Names must be exact, and rate-limited calls leave no record. ',
    h('a', { href: href('audit') }, 'Clear the filters'),
  );
}

function filters(page: Page): HTMLElement {
  const input = (name: string, extra = {}) =>
    h('input', { name, value: page.query[name], autocomplete: 'off', spellcheck: 'false', ...extra });
  const select = (name: string, options: Record<string, string>) =>
    h(
      'select',
      { name },
      ...Object.entries(options).map(([value, label]) =>
        h('option', { value, selected: page.query[name] === value }, label),
      ),
    );
  const form = h(
    'form',
    { class: 'filters', 'aria-label': 'Filters' },
    field('Tool', input('tool')),
    field('Subject', input('subject')),
    field('Organisation', input('org')),
    field('Outcome', input('outcome', { list: 'outcomes' })),
    field('Effect', select('effect', { '': 'Any', applied: 'Applied', unknown: 'Unknown', none: 'None' })),
    field('Show', select('failed', { '': 'All calls', true: 'Failures' })),
    field('Since', input('since', { placeholder: '2h, or a date' })),
    field('Until', input('until', { placeholder: 'now' })),
    h('button', { class: 'primary' }, 'Search'),
    h('datalist', { id: 'outcomes' }, ...['OK', ...Object.keys(page.codes)].map((value) => h('option', { value }))),
  );
  onSubmit(form, (fields) => {
    if (location.hash === href('audit', fields)) page.reload('');
    else location.hash = href('audit', fields);
  });
  return form;
}
