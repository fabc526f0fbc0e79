import type { Effect } from '../../errors/codes.js';
import { type Child, h } from './dom.js';
import { dayAndTime } from './format.js';
import { href, type Page } from './view.js';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

export const badge = (tone: Tone, text: string) => h('span', { class: `badge ${tone}` }, text);
export const muted = (...children: Child[]) => h('span', { class: 'muted' }, ...children);
export const code = (text: string) => h('code', {}, text);
export const notice = (tone: Tone, ...children: Child[]) => h('p', { class: `notice ${tone}` }, ...children);

/** Shows the `quoted` parts of our own sentences as code. */
export const prose = (text: string): Child[] => text.split('`').map((part, index) => (index % 2 ? code(part) : part));

export const heading = (title: string, summary: string, ...controls: Child[]) =>
  h('div', { class: 'heading' }, h('div', {}, h('h1', { tabindex: -1 }, title), h('p', {}, summary)), ...controls);

export const card = (title: string, ...children: Child[]) =>
  h('section', { class: 'card' }, h('h2', {}, title), ...children);

export const empty = (title: string, ...hint: Child[]) =>
  h('div', { class: 'empty' }, h('strong', {}, title), h('p', {}, ...hint));

export const field = (label: string, control: HTMLElement) => h('label', {}, h('span', {}, label), control);

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => Child | Child[];
  /** `tight` never wraps, and `whole` only when it is very long. */
  readonly style?: 'number' | 'tight' | 'whole';
}

/** Each cell carries its title, which a narrow screen shows in place of the header. */
export const tableRows = <Row>(columns: readonly Column<Row>[], rows: readonly Row[]) =>
  rows.map((row) =>
    h(
      'tr',
      {},
      ...columns.map(({ title, cell, style }) =>
        h('td', { 'data-title': title, class: style }, h('div', {}, ...[cell(row)].flat())),
      ),
    ),
  );

export const table = <Row>(columns: readonly Column<Row>[], rows: readonly Row[]) =>
  h(
    'table',
    {},
    h('thead', {}, h('tr', {}, ...columns.map(({ title, style }) => h('th', { scope: 'col', class: style }, title)))),
    h('tbody', {}, ...tableRows(columns, rows)),
  );

export const when = (at: number) => {
  const iso = new Date(at).toISOString();
  return h('time', { datetime: iso, title: iso }, dayAndTime(at));
};

export const caller = ({ subject, org }: { subject: string; org?: string }): Child[] => [
  subject,
  org !== undefined && muted(` · ${org}`),
];

export const requestLink = (requestId: string) =>
  h('a', { href: href('request', { requestId }), title: requestId }, code(requestId.slice(0, 8)));

export const effectBadge = (effect: Effect) =>
  badge(({ none: 'plain', applied: 'good', unknown: 'warn' } as const)[effect], effect);

export const explain = (page: Page, outcome: string) =>
  Object.hasOwn(page.codes, outcome) ? page.codes[outcome] : undefined;

/** An outcome, linked to its page if it is one of Belay's codes. */
export function outcomeLink(page: Page, outcome: string): HTMLElement {
  const row = explain(page, outcome);
  return row ? h('a', { class: 'failure', href: row.page, title: row.meaning }, code(outcome)) : code(outcome);
}
