import type { Clock } from '../runtime/clock.js';

export interface Limits {
  readonly timeoutMs: number;
  readonly maxTimeoutMs: number;
}

/** An attempt's time limit. Progress restarts `timeoutMs`, up to `maxTimeoutMs`. Neither runs while a person is asked. */
export class Deadline {
  readonly #started: number;
  #progressed: number;
  #cancel: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly limits: Limits,
    /** When a person was last being asked. */
    private readonly lastAsked: () => number,
    private readonly expire: (limitMs: number) => void,
  ) {
    this.#started = this.#progressed = clock.now();
    this.#cancel = clock.after(Math.min(limits.timeoutMs, limits.maxTimeoutMs), () => this.#check());
  }

  progress(): void {
    this.#progressed = this.clock.now();
  }

  stop(): void {
    this.#cancel();
  }

  #check(): void {
    const { timeoutMs, maxTimeoutMs } = this.limits;
    const asked = this.lastAsked();
    const idleEnd = Math.max(this.#progressed, asked) + timeoutMs;
    const end = Math.max(this.#started, asked) + maxTimeoutMs;
    const left = Math.min(idleEnd, end) - this.clock.now();
    if (left > 0) this.#cancel = this.clock.after(left, () => this.#check());
    else this.expire(end < idleEnd ? maxTimeoutMs : timeoutMs);
  }
}
