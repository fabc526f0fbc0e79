import type { Failure } from '../errors/failure.js';
import { InFlight } from '../runtime/in-flight.js';
import { TransientMap } from '../runtime/transient-map.js';
import type { Call } from './call.js';

/** The calls whose runs have not ended, which a write's may not have when its caller is answered. */
export class Runs {
  readonly #calls = new TransientMap<string, Call>();
  readonly #inFlight = new InFlight();

  add(call: Call): void {
    this.#calls.set(call.requestId, call);
    this.#inFlight.enter();
  }

  delete(call: Call): void {
    this.#calls.delete(call.requestId);
    this.#inFlight.leave();
  }

  anyArrivedBy(time: number): boolean {
    return [...this.#calls.values()].some(({ at }) => at <= time);
  }

  idle(): Promise<void> {
    return this.#inFlight.idle();
  }

  abort(reason: Failure): void {
    for (const call of this.#calls.values()) call.abort.fire(reason);
  }
}
