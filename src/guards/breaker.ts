import type { Clock } from '../runtime/clock.js';
import { andThen } from '../runtime/maybe.js';
import type { Guard } from './call.js';
import { refuse } from './outcome.js';

/** Stops calling a server after failed connections and crashes in a row, then lets one call through each cool-down. */
export class Breaker {
  #failures = 0;
  #last: object | undefined;
  #openUntil = 0;

  constructor(
    private readonly settings: { readonly failures: number; readonly cooldownMs: number },
    private readonly clock: Clock,
  ) {}

  get open(): boolean {
    return this.#failures >= this.settings.failures;
  }

  readonly guard: Guard = (call, next) => {
    if (this.open) {
      const retryAfterMs = this.#openUntil - this.clock.now();
      const { server } = call.tool;
      if (retryAfterMs > 0) {
        return refuse('UPSTREAM_UNAVAILABLE', `The server ${server} keeps failing, so calls to it are paused.`, {
          retryAfterMs,
          details: { server },
        });
      }
      this.#pause();
    }
    return andThen(next(call), (outcome) => {
      if (outcome.bytes !== undefined) this.#failures = 0;
      else if (outcome.type === 'failure' && outcome.breakage && outcome.breakage !== this.#last) {
        // One crash is one failure, however many calls it took with it.
        this.#last = outcome.breakage;
        this.#failures++;
        this.#pause();
      }
      return outcome;
    });
  };

  #pause(): void {
    this.#openUntil = this.clock.now() + this.settings.cooldownMs;
  }
}
