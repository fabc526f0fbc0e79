import type { AuditRecord } from '../../stores/store.js';
import type { RequestView } from '../views.js';
import { get } from './api.js';
import { recordColumns } from './audit.js';
import { type Child, h, update } from './dom.js';
import { card, empty, explain, heading, outcomeLink, prose, requestLink, type Tone, table } from './parts.js';
import { resolveButtons } from './resolve.js';
import { href, type Page, type View } from './view.js';

export const request: View = (page) => {
  const requestId = page.query.requestId?.toLowerCase() ?? '';
  const body = h('div', { class: 'stack' });
  let settled = false;
  page.poll(
    async () => {
      const found = await get('request', { requestId });
      update(body, ...describe(page, requestId, found));
      // A look-up scans the whole trail, so it is repeated only for a write that is still in doubt.
      settled = !found.unknown && found.records.at(-1)?.effect !== 'unknown';
    },
    () => settled,
  );
  return [heading('Request', requestId), body];
};

function describe(page: Page, requestId: string, { records, unknown }: RequestView): Child[] {
  const call = records.findLast((record) => record.requestId === requestId) ?? unknown?.audit;
  if (!call) {
    const hint = 'Use the whole id. Rate-limited and unauthenticated calls leave no record, and old records expire.';
    return [h('section', { class: 'card' }, empty('No record has this request id', hint))];
  }
  const resolution = records.findLast((record) => record.target === requestId);
  const [tone, title, ...detail] = verdict(call, resolution, unknown !== undefined);
  const row = explain(page, call.outcome);
  return [
    h(
      'section',
      { class: `card verdict ${tone}` },
      h('h2', {}, title),
      h('p', {}, ...detail),
      unknown && resolveButtons(page, unknown),
    ),
    row &&
      !resolution &&
      !unknown &&
      card('What to do', h('p', {}, outcomeLink(page, call.outcome), ': ', row.meaning, ' ', ...prose(row.fix))),
    records.length > 0 && card('Records', table(recordColumns(page), records)),
  ];
}

/** Answers "did it happen?". */
function verdict(
  call: AuditRecord,
  resolution: AuditRecord | undefined,
  resolvable: boolean,
): [Tone, string, ...Child[]] {
  if (call.target) return ['plain', "An operator's action", 'It resolved the write ', requestLink(call.target), '.'];
  if (call.kind !== 'write')
    return ['plain', 'Nothing was changed', call.kind ? 'This call was a read.' : 'No tool has this name.'];
  if (call.effect === 'applied') {
    return [
      'good',
      'The write happened',
      call.replayed ? 'An earlier attempt ran it, and this one got that answer.' : 'The tool completed it.',
    ];
  }
  if (resolution) {
    const source = `An operator (${resolution.subject}) resolved it so.`;
    return resolution.effect === 'applied'
      ? ['good', 'The write happened', source]
      : ['plain', 'The write did not happen', source];
  }
  if (call.effect === 'none')
    return [
      'plain',
      'Nothing was changed',
      'This attempt had no effect. Any other attempt has a request id of its own.',
    ];
  const unsure = (...detail: Child[]): [Tone, string, ...Child[]] => ['warn', 'The write may have happened', ...detail];
  if (resolvable)
    return unsure(
      'It reached its tool and no answer came back. Check the system behind the tool, then say what you found.',
    );
  if (['STARTED', 'TIMEOUT', 'CANCELLED'].includes(call.outcome))
    return unsure('No end is on record. It may still be running.');
  if (['OUTCOME_UNKNOWN', 'IN_PROGRESS'].includes(call.outcome)) {
    const attempts = href('audit', { tool: call.tool, subject: call.subject, org: call.org });
    return unsure(
      'If this was a retry, look for the first attempt among the ',
      h('a', { href: href('writes') }, 'unknown writes'),
      ' or ',
      h('a', { href: attempts }, "this caller's other calls"),
      '.',
    );
  }
  return unsure('The tool answered with a failure, and did not say whether it had changed anything.');
}
