import type { Call, Guard, Next } from './call.js';
import { interrupted } from './interrupted.js';
import { type Outcome, refuse } from './outcome.js';

/** The running and queued calls of one tool or server. It outlives a reload, which may change its limit. */
export class Slots {
  #limit = 1;
  #running = 0;
  readonly #queue = new Set<() => void>();

  guard(limit: number, longestQueue: number): Guard {
    this.#limit = limit;
    this.#admit();
    return (call, next) => {
      if (call.abort.fired) return interrupted(call);
      if (this.#running < this.#limit) return this.#run(call, next);
      if (this.#queue.size >= longestQueue) {
        return refuse('OVERLOADED', 'Too many calls are already waiting for this tool.', {
          details: { reason: 'queue' },
        });
      }
      return new Promise((resolve) => {
        const start = () => resolve(this.#run(call, next));
        this.#queue.add(start);
        call.abort.on(() => this.#queue.delete(start) && resolve(interrupted(call)));
      });
    };
  }

  async #run(call: Call, next: Next): Promise<Outcome> {
    this.#running++;
    try {
      return await next(call);
    } finally {
      this.#running--;
      this.#admit();
    }
  }

  #admit(): void {
    for (const start of this.#queue) {
      if (this.#running >= this.#limit) return;
      this.#queue.delete(start);
      start();
    }
  }
}
