import { Refusal, scalar, WHOLE_NUMBER } from './values.js';

const unitTable = (rows: Record<string, number>) =>
  new Map(Object.entries(rows).flatMap(([names, size]) => names.split(' ').map((unit) => [unit, size] as const)));

const TIME = unitTable({
  'ms millisecond milliseconds': 1,
  's sec secs second seconds': 1000,
  'm min mins minute minutes': 60_000,
  'h hr hrs hour hours': 3_600_000,
  'd day days': 86_400_000,
  'w week weeks': 604_800_000,
});

const SIZE = unitTable({ 'b byte bytes': 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 });

const BARE_NUMBER = /^\s*\d+(\.\d+)?\s*$/;

function measure(text: string, units: ReadonlyMap<string, number>): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const value = Math.round(Number(amount) * (units.get(unit) ?? Number.NaN));
  return Number.isSafeInteger(value) ? value : undefined;
}

export const readDuration = (text: string): number | undefined => measure(text, TIME);

const durationFrom = (leastMs: number) =>
  scalar('duration', 'a duration, such as 500ms, 30s, 10min, 24h or 30d', (text) => {
    const ms = text === '0' ? 0 : readDuration(text);
    if (ms === undefined && BARE_NUMBER.test(text)) {
      return new Refusal('A bare number is ambiguous: seconds or milliseconds? Add a unit, as in 30s or 500ms.');
    }
    return ms !== undefined && ms < leastMs ? new Refusal('Must be longer than zero.') : ms;
  });

export const duration = durationFrom(1);
export const durationOrZero = durationFrom(0);

export const size = scalar<number, number | string>('size', 'a size, such as 262144, 256KiB or 8MiB', (text) => {
  return measure(WHOLE_NUMBER.test(text) ? `${text}b` : text, SIZE) || undefined;
});

export function readRate(text: string): { limit: number; windowMs: number } | Refusal | undefined {
  const [, count, window = ''] = /^(\d+)\s*(?:\/|per\s)(.+)$/i.exec(text.trim()) ?? [];
  const limit = Number(count);
  const windowMs = readDuration(window) ?? readDuration(`1${window}`);
  if (limit === 0) return new Refusal('A rate admits at least 1 call. To turn a tool off, use `enabled: false`.');
  return windowMs && Number.isSafeInteger(limit) ? { limit, windowMs } : undefined;
}

export const RATE = 'a rate, such as 60/min, 5/10s or 30/h';
export const rate = scalar('rate', RATE, readRate);

/** A date alone is midnight UTC. A time without a zone would mean different moments on different machines. */
export function readMoment(text: string): number | Refusal | undefined {
  const [, day, time, zone] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(text.trim()) ?? [];
  if (time && !zone) return new Refusal('A time without a zone is ambiguous. End it with Z or an offset like +01:00.');
  const at = Date.parse(`${day}T${time ?? '00:00'}${zone ?? 'Z'}`);
  // Date.parse turns 30 February into 2 March.
  return day && !Number.isNaN(at) && new Date(day).toISOString().startsWith(day) ? at : undefined;
}

export const moment = scalar('time', 'a date or time, such as 2030-01-31 or 2030-01-31T12:00:00Z', readMoment);
