import type { Backend } from '../backends/backend.js';
import type { Runs } from '../guards/runs.js';
import { every, systemClock } from '../runtime/clock.js';

const CHECK_MS = 1000;

/** Stops the backends that a reload has replaced, once the calls from before it have ended. */
export class Retirement {
  readonly #leaving = new Map<Backend, () => void>();

  constructor(private readonly runs: Runs) {}

  add(backend: Backend, replacedAt: number): void {
    const check = () => this.runs.anyArrivedBy(replacedAt) || this.#stop(backend);
    this.#leaving.set(backend, every(systemClock, CHECK_MS, check));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#leaving.keys()].map((backend) => this.#stop(backend)));
  }

  async #stop(backend: Backend): Promise<void> {
    this.#leaving.get(backend)?.();
    await backend.close();
    this.#leaving.delete(backend);
  }
}
