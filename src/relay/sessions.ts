import type { ListName } from '../backends/backend.js';
import type { Config } from '../config/types.js';
import { type JsonObject, writeJson } from '../protocol/json.js';
import { type Clock, every } from '../runtime/clock.js';
import { Session, type SessionTimes } from './session.js';
import { newSessionId, randomTag, readSessionId } from './session-id.js';

/** Larger capabilities are cut down to those that the id carries. */
const LONGEST_CAPABILITIES = 4096;

/** The sessions of legacy clients: capped, and closed when idle. */
export class Sessions {
  readonly #instance = randomTag(6);
  readonly #byId = new Map<string, Session>();
  readonly #byCaller = new Map<string, Set<Session>>();
  readonly #times: SessionTimes;
  readonly #stopReaping: () => void;

  constructor(
    clock: Clock,
    private readonly limits: () => Config['sessions'],
  ) {
    this.#times = { clock, idleMs: () => limits().idleMs };
    this.#stopReaping = every(clock, Math.min(limits().idleMs / 2, 30_000), () => {
      const before = clock.now() - limits().idleMs;
      for (const session of this.#byId.values()) if (!session.busy && session.usedAt <= before) this.end(session);
    });
  }

  get size(): number {
    return this.#byId.size;
  }

  /** Undefined when as many sessions as are allowed are all in use. */
  open(callerId: string, capabilities: JsonObject): Session | undefined {
    const id = newSessionId(this.#instance, callerId, capabilities);
    const kept =
      writeJson(capabilities).length <= LONGEST_CAPABILITIES ? capabilities : readSessionId(id, callerId)?.capabilities;
    return this.#add(id, callerId, kept ?? {});
  }

  /** Adopts a session that another instance, or this one before a restart, gave to this caller. */
  find(id: string, callerId: string): Session | undefined {
    const known = this.#byId.get(id);
    if (known) return known.callerId === callerId ? known : undefined;
    const foreign = readSessionId(id, callerId);
    return foreign && foreign.instance !== this.#instance ? this.#add(id, callerId, foreign.capabilities) : undefined;
  }

  /** The caller's only session. Without a caller: the only one of all. */
  sole(callerId?: string): Session | undefined {
    let found: Session | undefined;
    for (const session of this.#of(callerId)) {
      if (!session.present) continue;
      if (found) return undefined;
      found = session;
    }
    return found;
  }

  listChanged(list: ListName, callerId?: string): void {
    for (const session of this.#of(callerId)) session.listChanged(list);
  }

  end(session: Session): void {
    this.#byId.delete(session.id);
    const own = this.#byCaller.get(session.callerId);
    if (own?.delete(session) && own.size === 0) this.#byCaller.delete(session.callerId);
    session.close();
  }

  close(): void {
    this.#stopReaping();
    for (const session of this.#byId.values()) this.end(session);
  }

  #of(callerId: string | undefined): Iterable<Session> {
    return callerId === undefined ? this.#byId.values() : (this.#byCaller.get(callerId) ?? []);
  }

  #add(id: string, callerId: string, capabilities: JsonObject): Session | undefined {
    if (this.size >= this.limits().max && !this.#evict()) return undefined;
    const session = new Session(id, callerId, capabilities, this.#times);
    this.#byId.set(id, session);
    this.#byCaller.set(callerId, (this.#byCaller.get(callerId) ?? new Set()).add(session));
    return session;
  }

  #evict(): boolean {
    let stalest: Session | undefined;
    for (const session of this.#byId.values()) {
      if (!session.busy && (!stalest || session.usedAt < stalest.usedAt)) stalest = session;
    }
    if (stalest) this.end(stalest);
    return stalest !== undefined;
  }
}
