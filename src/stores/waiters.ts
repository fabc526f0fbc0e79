import type { Clock } from '../runtime/clock.js';
import type { Trigger } from '../runtime/trigger.js';

/** Calls that wait for earlier writes to change. */
export class Waiters {
  readonly #byWrite = new Map<string, Set<() => void>>();

  constructor(private readonly clock: Clock) {}

  wake(id: string): void {
    const waiters = this.#byWrite.get(id);
    if (waiters) for (const wake of waiters) wake();
  }

  /** Runs `check` now and after each change to `ids`, until it gives a result. Undefined if `left` fires first. */
  async until<T>(
    ids: readonly string[],
    { left, recheckMs }: { left: Trigger<unknown>; recheckMs: number },
    check: () => Promise<T | undefined>,
  ): Promise<T | undefined> {
    let resume = () => {};
    const wake = () => resume();
    for (const id of ids) this.#byWrite.set(id, (this.#byWrite.get(id) ?? new Set()).add(wake));
    left.on(wake);
    try {
      while (!left.fired) {
        // Armed before the check, so that a change during it is not missed.
        const woken = new Promise<void>((resolve) => {
          resume = resolve;
        });
        const result = await check();
        if (result !== undefined) return result;
        const cancel = this.clock.after(recheckMs, wake);
        await woken;
        cancel();
      }
      return undefined;
    } finally {
      for (const id of ids) {
        const waiters = this.#byWrite.get(id);
        waiters?.delete(wake);
        if (waiters?.size === 0) this.#byWrite.delete(id);
      }
    }
  }
}
