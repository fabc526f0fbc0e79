import type { Failure } from '../errors/failure.js';
import type { Clock } from '../runtime/clock.js';
import { backoff } from '../runtime/waiting.js';

/** An upstream's HTTP 429, which every caller waits out together. */
export class Throttle {
  #until = 0;
  #rounds = 0;
  #refusal: Failure | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly random: () => number = Math.random,
  ) {}

  /** The upstream's refusal with what is left of its wait, while there is one. */
  get refusal(): (Failure & { retryAfterMs: number }) | undefined {
    if (!this.#refusal) return undefined;
    const retryAfterMs = this.#until - this.clock.now();
    return retryAfterMs > 0 ? { ...this.#refusal, retryAfterMs } : undefined;
  }

  refused(refusal: Failure): void {
    // Calls that were sent together are refused together, and count as one round.
    const guessMs = this.refusal ? 0 : backoff(this.#rounds++, 250, 8000);
    this.#until = Math.max(this.#until, this.clock.now() + (refusal.retryAfterMs || guessMs));
    this.#refusal = refusal;
  }

  accepted(): void {
    this.#rounds = 0;
  }

  /** Spreads out the calls that waited, so that they do not come back as one burst. */
  jittered(waitMs: number): number {
    return waitMs + Math.ceil(this.random() * Math.min(waitMs, 250));
  }
}
