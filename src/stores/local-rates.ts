import type { Clock } from '../runtime/clock.js';
import type { RateRefusal, Rates, Window } from './store.js';

/**
 * How many calls, over how long, may share one timestamp: the latest, so that sharing never admits more.
 * Below a limit of 131,072 only calls of the same millisecond do, and the window is exact.
 */
export const grainOf = ({ limit, windowMs }: Window) => ({ calls: Math.floor(limit / 65_536), ms: windowMs / 64 });

/** The calls that one window has admitted, in groups that share a time. */
class Admissions {
  /** When each group's last call came, and how many calls had come by then. Groups before `#head` have left. */
  readonly #times: number[] = [];
  readonly #totals: number[] = [];
  #head = 0;
  #gone = 0;
  #total = 0;
  #groupStart = 0;
  idleAt = 0;

  /** How long until there is room; zero or less if there is. */
  waitMs({ limit, windowMs }: Window, now: number): number {
    while ((this.#times[this.#head] ?? now) + windowMs <= now) this.#gone = this.#totals[this.#head++] ?? 0;
    if (this.#head * 2 > this.#times.length) {
      this.#times.splice(0, this.#head);
      this.#totals.splice(0, this.#head);
      this.#head = 0;
    }
    if (this.#total - this.#gone < limit) return 0;
    // More than one group has to leave when a reload has lowered the limit.
    let [low, high] = [this.#head, this.#times.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#total - (this.#totals[middle] ?? 0) < limit) high = middle;
      else low = middle + 1;
    }
    return (this.#times[low] ?? now) + windowMs - now;
  }

  add(window: Window, now: number): void {
    const last = this.#times.length - 1;
    const lastTime = this.#times[last] ?? Number.NEGATIVE_INFINITY;
    const size = this.#total - (last > this.#head ? (this.#totals[last - 1] ?? 0) : this.#gone);
    const grain = grainOf(window);
    const shares = last >= this.#head && (now <= lastTime || (size < grain.calls && now - this.#groupStart < grain.ms));
    if (!shares) this.#groupStart = now;
    const group = shares ? last : last + 1;
    this.#times[group] = Math.max(now, lastTime);
    this.#totals[group] = ++this.#total;
    this.idleAt = now + window.windowMs;
  }
}

/** Rolling windows counted in this process. */
export class LocalRates implements Rates {
  readonly #windows = new Map<string, Admissions>();

  constructor(private readonly clock: Clock) {}

  admit(windows: readonly Window[]): RateRefusal | undefined {
    const now = this.clock.now();
    let refusal: RateRefusal | undefined;
    windows.forEach((window, index) => {
      const retryAfterMs = this.#windows.get(window.id)?.waitMs(window, now) ?? 0;
      if (retryAfterMs > (refusal?.retryAfterMs ?? 0)) refusal = { index, retryAfterMs };
    });
    if (refusal) return refusal;
    for (const window of windows) (this.#windows.get(window.id) ?? this.#open(window.id)).add(window, now);
    return undefined;
  }

  dropIdle(): void {
    const now = this.clock.now();
    for (const [id, admissions] of this.#windows) if (admissions.idleAt <= now) this.#windows.delete(id);
  }

  #open(id: string): Admissions {
    const admissions = new Admissions();
    this.#windows.set(id, admissions);
    return admissions;
  }
}
