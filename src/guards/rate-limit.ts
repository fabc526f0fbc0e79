import type { Caller } from '../auth/caller.js';
import type { Rate } from '../config/types.js';
import { andThen } from '../runtime/maybe.js';
import type { Rates } from '../stores/store.js';
import type { Guard, Tool } from './call.js';
import { refuse } from './outcome.js';

/** Charges the tool's own limit and those across all tools together. */
export function rateLimit({ name, policy }: Tool, globals: readonly Rate[], rates: Rates): Guard | undefined {
  // A window is named for what it counts, not for its place or its limit, so that it survives a reload.
  const named = new Map<string, Rate & { level: string }>();
  for (const rate of globals.toSorted((a, b) => b.limit - a.limit)) {
    named.set(`*${rate.windowMs} ${rate.per} `, { ...rate, level: 'global' });
  }
  if (policy.rateLimit)
    named.set(`${JSON.stringify(name)} ${policy.rateLimit.per} `, { ...policy.rateLimit, level: 'tool' });
  const limits = [...named].map(([prefix, rate]) => ({ prefix, ...rate }));
  if (limits.length === 0) return undefined;

  return (call, next) => {
    const windows = limits.map(({ prefix, per, limit, windowMs }) => ({
      id: prefix + counted(call.caller, per),
      limit,
      windowMs,
    }));
    return andThen(rates.admit(windows), (refusal) => {
      if (!refusal) return next(call);
      const { level, limit, windowMs, per } = limits[refusal.index] as (typeof limits)[number];
      return refuse('RATE_LIMITED', `The limit of ${limit} calls in ${windowMs / 1000} s is reached.`, {
        retryAfterMs: refusal.retryAfterMs,
        details: { level, limit, windowMs, per },
      });
    });
  };
}

function counted(caller: Caller, per: Rate['per']): string {
  if (per === 'token') return caller.tokenId;
  // Callers with no organisation do not share one.
  return per === 'org' && caller.org !== undefined ? `org ${caller.org}` : caller.id;
}
