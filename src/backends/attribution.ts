import type { Call } from '../guards/call.js';
import type { Clock } from '../runtime/clock.js';
import type { Pending } from './wires/wire.js';

/** How long a cancelled call is thought able to speak. */
const ECHO_MS = 60_000;
const MOST_ABANDONED = 1000;

/** Works out whom a message concerns when its wire does not say. In doubt, the answer is nobody. */
export class Attribution {
  /** The one caller that has used this connection. Null once there have been several. */
  caller: string | undefined | null;
  readonly #abandoned = new Map<unknown, { callerId: string; at: number }>();

  constructor(
    private readonly clock: Clock,
    owner: string | undefined,
  ) {
    this.caller = owner;
  }

  used({ caller }: Call): void {
    if (this.caller !== caller.id) this.caller = this.caller === undefined ? caller.id : null;
  }

  /** A server may ignore a cancellation, and go on to ask or log for that call. */
  abandoned(id: number, { caller }: Call): void {
    if (this.#abandoned.size >= MOST_ABANDONED) this.#abandoned.delete(this.#abandoned.keys().next().value);
    this.#abandoned.set(id, { callerId: caller.id, at: this.clock.now() });
  }

  answered(id: unknown): void {
    this.#abandoned.delete(id);
  }

  /** The running calls that it may concern, if they are all one client's. Empty when none runs. */
  concerned(running: Iterable<Pending>): (Pending & { call: Call })[] | undefined {
    const calls = [...running].filter((pending): pending is Pending & { call: Call } => pending.call !== undefined);
    // A call that is waiting for an answer has nothing new to say, which is trusted only among one caller's calls.
    const speaking = calls.filter(({ asking }) => asking === 0);
    const candidates = speaking.length > 0 ? speaking : calls;
    const first = candidates[0]?.call;
    if (!first) return [];
    if (calls.some(({ call }) => call.caller.id !== first.caller.id)) return undefined;
    if (candidates.some(({ call }) => call.channel.client !== first.channel.client)) return undefined;
    const now = this.clock.now();
    for (const { callerId, at } of this.#abandoned.values()) {
      if (callerId !== first.caller.id && now - at < ECHO_MS) return undefined;
    }
    return candidates;
  }
}
