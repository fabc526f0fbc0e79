import { readDuration, readMoment } from '../config/units.js';
import type { AuditFilter } from '../stores/store.js';
import { isKnownOutcome } from './outcomes.js';

/** An operator's mistake, as opposed to a fault of the store. */
export class BadRequest extends Error {}

/** Reads the filters that the console and `belay audit` share, as people type them. Empty means absent. */
export function auditFilter(typed: Readonly<Record<string, string | boolean | undefined>>, now: number): AuditFilter {
  const text = (name: string) => String(typed[name] ?? '').trim() || undefined;
  const effect = text('effect')?.toLowerCase();
  if (effect !== undefined && effect !== 'none' && effect !== 'applied' && effect !== 'unknown') {
    throw new BadRequest(`"${effect}" is not an effect. Use none, applied or unknown.`);
  }
  return {
    requestId: text('requestId')?.toLowerCase(),
    tool: text('tool'),
    subject: text('subject'),
    org: text('org'),
    outcome: outcomeOf(text('outcome')),
    effect,
    failed: text('failed') === 'true' || undefined,
    since: timeOf(text('since'), now),
    until: timeOf(text('until'), now),
  };
}

/** Belay's own outcomes are found in any case. A tool's own code is taken as it is. */
function outcomeOf(typed: string | undefined): string | undefined {
  const upper = typed?.toUpperCase().replaceAll('-', '_');
  return upper && isKnownOutcome(upper) ? upper : typed;
}

function timeOf(typed: string | undefined, now: number): number | undefined {
  if (typed === undefined) return undefined;
  const age = readDuration(typed);
  const at = age === undefined ? readMoment(typed) : now - age;
  if (typeof at === 'number') return at;
  throw new BadRequest(
    `"${typed}" is not a time. Use an age such as 15m, 2h or 7d, a date, or a time with its zone such as 2027-01-31T09:00Z.`,
  );
}
