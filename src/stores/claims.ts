import { TransientMap } from '../runtime/transient-map.js';
import type { Trigger } from '../runtime/trigger.js';
import { Backlog } from './backlog.js';
import type { Attempt, Driver, Earlier, WriteSteps } from './driver.js';
import type { Claim, Settlement, UnknownWrite, Write, Writes } from './store.js';
import type { Waiters } from './waiters.js';

const WON: Claim = { state: 'won' };
const RUNNING: Claim = { state: 'running' };

/** Decides what a write gets, waits for earlier copies, and keeps this instance's leases alive. */
export class Claims implements Writes {
  readonly #steps: WriteSteps;
  readonly #recheckMs: number;
  readonly #backlog = new Backlog();
  readonly #running = new TransientMap<string, Write>();

  constructor(
    driver: Driver,
    private readonly waiters: Waiters,
  ) {
    this.#steps = driver.writes;
    this.#recheckMs = driver.recheckMs;
  }

  async claim(write: Write, left: Trigger<unknown>): Promise<Claim> {
    // A mark that is still in the backlog must hold this write back.
    if (!this.#backlog.empty) await this.#backlog.drain();
    try {
      const attempt = await this.#steps.claim(write);
      const claim = this.#decide(write, attempt) ?? (await this.#wait(write, attempt, left));
      if (claim === RUNNING && write.protection === 'mark') void this.#backlog.run(() => this.#withdraw(write));
      return claim;
    } catch (error) {
      // The store may have taken the step before it failed, and the caller will be told that nothing happened.
      this.#backlog.defer(() => this.#withdraw(write));
      throw error;
    }
  }

  settle(write: Write, settlement: Settlement): Promise<void> {
    return this.#backlog.run(async () => {
      await this.#steps.settle(write, settlement);
      this.#running.delete(write.audit.requestId);
      this.waiters.wake(write.id);
    });
  }

  mark(write: Write): void {
    void this.#backlog.run(() => this.#steps.mark(write));
  }

  unknown(limit: number): Promise<UnknownWrite[]> {
    return this.#steps.unknown(limit);
  }

  resolve(id: string, effect: 'applied' | 'none'): Promise<boolean> {
    return this.#steps.resolve(id, effect);
  }

  /** Renews leases and retries what the store has refused. */
  async tend(): Promise<void> {
    await Promise.all([
      this.#backlog.drain(),
      this.#running.size > 0 && this.#steps.renew([...this.#running.values()]),
    ]);
  }

  /** Undefined while an earlier copy runs. */
  #decide(write: Write, attempt: Attempt): Claim | undefined {
    if (attempt.result === 'twins') return undefined;
    if (attempt.result === 'held') return answerFor(write, attempt.earlier);
    this.#running.set(write.audit.requestId, write);
    return WON;
  }

  async #wait(write: Write, first: Attempt, left: Trigger<unknown>): Promise<Claim> {
    // Twins that start later are not waited for, or a stream of identical writes would starve this one.
    const twins = first.result === 'twins' ? first.ids : [];
    let attempt = first;
    const ids = first.result === 'held' ? [first.earlier.id] : twins;
    const claim = await this.waiters.until(ids, { left, recheckMs: this.#recheckMs }, async () => {
      const earlier = attempt.result === 'held' ? await this.#steps.look(attempt.earlier.id) : undefined;
      const rerun = earlier?.state === 'unknown' && write.protection === 'key' && write.rerunUnknown;
      attempt = earlier && !rerun ? { result: 'held', earlier } : await this.#steps.claim(write, twins);
      return this.#decide(write, attempt);
    });
    return claim ?? RUNNING;
  }

  async #withdraw(write: Write): Promise<void> {
    await this.#steps.withdraw(write);
    this.waiters.wake(write.id);
  }
}

function answerFor(write: Write, { fingerprint, state, effect, answer }: Earlier): Claim | undefined {
  if (fingerprint !== write.fingerprint) return { state: 'mismatch' };
  if (state === 'running') return undefined;
  return state === 'finished' ? { state, effect, answer } : { state };
}
