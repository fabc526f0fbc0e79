import { z } from 'zod';
import type { AuditFilter } from '../stores/store.js';
import { isKnownOutcome } from './outcomes.js';

/** An operator's mistake, as opposed to a fault of the store. */
export class BadRequest extends Error {}

const UNIT_MS = { s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };
const isoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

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
  const [, amount, unit] = /^(\d{1,6}(?:\.\d+)?) ?(s|m|min|h|d)$/.exec(typed) ?? [];
  if (unit) return Math.round(now - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  const iso = typed.replace(' ', 'T');
  // Records are printed in UTC, so a time without a zone is UTC too.
  if (isoTime.safeParse(iso).success) return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
  throw new BadRequest(
    `"${typed}" is not a time. Use an age such as 15m, 2h or 7d, or a date such as 2027-01-31T09:00Z.`,
  );
}
