import { PATTERNS, UNIT_MS } from './rules.js';

/** No server means a wait of 31 years: a number this large is a moment, in seconds or milliseconds since the epoch. */
const EPOCH_SECONDS = 1e9;
const EPOCH_MS = 1e12;

const unitMs = (unit: string): number => UNIT_MS[unit.slice(0, 3)] ?? UNIT_MS[unit.slice(0, 1)] ?? 1000;

/** Milliseconds since the epoch, for an HTTP date or an ISO 8601 time with its zone. */
export function parseTime(text: string): number | undefined {
  const value = text.toLowerCase();
  if (!PATTERNS.isoTime.test(value) && !PATTERNS.httpTime.test(value)) return undefined;
  // HTTP's oldest form names no zone, and means GMT.
  const time = Date.parse((/ \d{4}$/.test(value) ? `${value} gmt` : value).toUpperCase());
  return Number.isNaN(time) ? undefined : time;
}

/** Reads a number of `unit`s, a duration such as `1m30s`, or a moment. A moment that has passed names no wait. */
export function parseWait(text: string, now: number, unit = 's'): number | undefined {
  const value = text.trim().toLowerCase();
  if (PATTERNS.duration.test(value)) {
    const parts = [...value.matchAll(PATTERNS.durationPart)];
    return Math.round(parts.reduce((sum, [, amount, name = 's']) => sum + Number(amount) * unitMs(name), 0));
  }
  if (!PATTERNS.number.test(value)) return until(parseTime(value), now);
  const amount = Number(value);
  if (amount >= EPOCH_MS) return until(amount, now);
  return amount >= EPOCH_SECONDS && unit === 's' ? until(amount * 1000, now) : Math.round(amount * unitMs(unit));
}

const until = (time: number | undefined, now: number): number | undefined =>
  time !== undefined && time >= now ? Math.round(time - now) : undefined;

export function waitInText(text: string, now: number): number | undefined {
  const match = PATTERNS.waitInText.exec(text) ?? PATTERNS.timeInText.exec(text);
  return match ? parseWait((match[1] ?? match[2] ?? '').replace(/(?:,? and|,) ?$/, ''), now) : undefined;
}
