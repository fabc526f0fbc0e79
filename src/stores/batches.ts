import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Health } from './health.js';

interface Queued<Step> {
  readonly step: Step;
  readonly resolve: (result: never) => void;
  readonly reject: (error: Error) => void;
}

/** Runs the first of the waiting steps, as many as it gives results for. More may join `waiting` while it pauses. */
export type RunBatch<Step> = (waiting: readonly { readonly step: Step }[]) => Promise<unknown[]>;

/** Runs steps in order, one batch at a time, so that many share one sync or one round trip. */
export class Batches<Step> {
  readonly #queue: Queued<Step>[] = [];
  #working: Promise<void> | undefined;
  #closed = false;

  constructor(
    private readonly runBatch: RunBatch<Step>,
    private readonly health: Health,
  ) {}

  run<Result>(step: Step): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error('The store is closed.');
      this.#queue.push({ step, resolve, reject });
      this.#working ??= this.#work();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#working;
  }

  async #work(): Promise<void> {
    do {
      // Every request that has already arrived gets to join this batch.
      await nextTurn();
      try {
        const results = await this.runBatch(this.#queue);
        for (const [index, { resolve }] of this.#queue.splice(0, results.length).entries()) {
          resolve(results[index] as never);
        }
      } catch (error) {
        this.health.failed((error as Error).message);
        // Later steps fail too, so that none overtakes one that will be tried again.
        for (const { reject } of this.#queue.splice(0)) reject(error as Error);
      }
    } while (this.#queue.length > 0);
    this.#working = undefined;
  }
}
