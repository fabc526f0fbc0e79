import type { Config } from '../config/types.js';
import { type Failure, failure } from '../errors/failure.js';
import { InFlight } from '../runtime/in-flight.js';

/** How many requests of the largest size may be held at once. */
const LARGEST_AT_ONCE = 32;
const LEAST_BUDGET = 256 * 2 ** 20;

const overloaded = (message: string, reason: string) =>
  failure('OVERLOADED', message, { retryAfterMs: 1000, details: { reason } });

export const STOPPING = overloaded('Belay is shutting down.', 'shutdown');
export const NO_ROOM_FOR_SESSION = overloaded('Too many sessions are in use.', 'sessions');
export const NO_ROOM_FOR_BODY = overloaded('Too many large requests are in flight.', 'calls');
const TOO_MANY = overloaded('Too many requests are in flight.', 'calls');

export const requestTooLarge = (limit: number): Failure =>
  failure('REQUEST_TOO_LARGE', `The request is over the limit of ${limit} bytes.`, { details: { limit } });

/** The requests in flight, by number and by size. */
export class Load {
  stopping = false;
  #bytes = 0;
  readonly #requests = new InFlight();

  constructor(private readonly config: () => Config) {}

  get count(): number {
    return this.#requests.count;
  }

  /** Reserves room for a body before it is read. False when there is none. */
  reserve(bytes: number): boolean {
    const fits = this.#bytes + bytes <= Math.max(LEAST_BUDGET, LARGEST_AT_ONCE * this.config().maxRequestBytes);
    if (fits) this.#bytes += bytes;
    return fits;
  }

  release(bytes: number): void {
    this.#bytes -= bytes;
  }

  /** Counts a request until `leave`, or says why it cannot be taken. */
  enter(): Failure | undefined {
    if (this.stopping) return STOPPING;
    if (this.count >= this.config().maxCalls) return TOO_MANY;
    this.#requests.enter();
    return undefined;
  }

  leave(): void {
    this.#requests.leave();
  }

  idle(): Promise<void> {
    return this.#requests.idle();
  }
}
