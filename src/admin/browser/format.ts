const compactNumber = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const timeOfDay = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const clockFormat = new Intl.DateTimeFormat('en', timeOfDay);
const secondsFormat = new Intl.DateTimeFormat('en', { ...timeOfDay, second: '2-digit' });
const dayFormat = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });

export const count = (value: number): string => value.toLocaleString('en');
export const compact = (value: number): string => compactNumber.format(value);
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const hourAndMinute = (at: number): string => clockFormat.format(at);
export const time = (at: number): string => secondsFormat.format(at);
export const dayAndTime = (at: number): string => `${dayFormat.format(at)}, ${time(at)}`;

/** Writes a value in the largest unit that it fills. */
function scaled(value: number, units: Readonly<Record<string, number>>): string {
  const [unit, size] = Object.entries(units).findLast(([, size]) => value >= size || size === 1) ?? ['', 1];
  return `${Number((value / size).toFixed(size === 1 ? 0 : 1))} ${unit}`;
}

export const duration = (ms: number): string => scaled(ms, { ms: 1, s: 1000, min: 60_000, h: 3_600_000 });
export const latency = (ms: number | undefined): string => (ms === undefined ? '–' : ms < 1 ? '<1 ms' : duration(ms));
export const bytes = (size: number): string => scaled(size, { B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 });
