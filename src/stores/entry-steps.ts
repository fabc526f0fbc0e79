import type { Clock } from '../runtime/clock.js';
import { type Attempt, type Earlier, LEASE_MS, MARK_MS, type WriteSteps } from './driver.js';
import { type Entry, type EntryTable, expiryOf, hasLapsed, isUnknown } from './entry.js';
import type { Settlement, Write } from './store.js';

const WON: Attempt = { result: 'won' };

/** Runs a step alone, and resolves once its changes are durable. */
export type Atomically = <T>(step: () => T) => Promise<T>;

/** The claim's state machine for stores in this process. `redis/write-steps.lua.ts` is its twin, inside Redis. */
export function entrySteps(table: EntryTable, atomically: Atomically, clock: Clock): WriteSteps {
  const instance = crypto.randomUUID();

  function live(id: string): Entry | undefined {
    const entry = table.get(id);
    return entry && expiryOf(entry) > clock.now() ? entry : undefined;
  }

  function owned(write: Write): Entry | undefined {
    const entry = table.get(write.id);
    return entry?.owner === write.audit.requestId ? entry : undefined;
  }

  function view(entry: Entry): Earlier {
    const { id, fingerprint, effect } = entry;
    const state = isUnknown(entry, clock.now()) ? 'unknown' : entry.state;
    return { id, fingerprint, state, effect, answer: state === 'finished' ? table.answer(id) : undefined };
  }

  function claim(write: Write, awaited?: readonly string[]): Attempt {
    const now = clock.now();
    const { id, fingerprint, protection, keepMs, callerId, audit } = write;
    const owner = audit.requestId;
    const earlier = protection === 'key' ? live(id) : undefined;
    if (earlier && !(write.rerunUnknown && earlier.fingerprint === fingerprint && isUnknown(earlier, now))) {
      return { result: 'held', earlier: view(earlier) };
    }
    const others = table.marksAndTwins(write, instance, now);
    const marks = others.filter((entry) => entry.marked || hasLapsed(entry, now));
    if (protection === 'mark') {
      const mark = marks.find((entry) => entry.fingerprint === fingerprint && now < entry.until + MARK_MS);
      if (mark) {
        table.put({ ...mark, spentBy: owner });
        return { result: 'held', earlier: view(mark) };
      }
      const ids = others
        .filter((entry) => !marks.includes(entry))
        .map((entry) => entry.id)
        .filter((twin) => awaited?.includes(twin) ?? true);
      if (ids.length > 0) return { result: 'twins', ids };
    }
    for (const mark of marks) table.put({ ...mark, spentBy: owner });
    const until = now + LEASE_MS;
    const entry: Entry = {
      id,
      owner,
      fingerprint,
      protection,
      state: 'running',
      effect: 'unknown',
      until,
      keepMs,
      audit,
    };
    table.put(protection === 'mark' ? { callerId, instance, ...entry } : entry);
    table.start(audit);
    return WON;
  }

  function settle(write: Write, settlement: Settlement): void {
    const until = clock.now();
    const entry = owned(write);
    if (settlement.state === 'finished') {
      const { id, fingerprint, protection, keepMs } = write;
      const { state, effect, answer } = settlement;
      if (protection !== 'key') {
        if (entry) table.put({ ...entry, state, effect, until, audit: undefined }, answer);
      } else if (entry || !live(id)) {
        // Also when an operator has freed the key: until someone claims it, the real result is the better answer.
        table.put({ id, owner: write.audit.requestId, fingerprint, protection, state, effect, until, keepMs }, answer);
      }
    } else if (entry && entry.state !== 'finished') {
      if (settlement.state === 'free') table.delete(entry.id);
      else table.put({ ...entry, state: 'unknown', until });
    }
  }

  function withdraw(write: Write): void {
    settle(write, { state: 'free' });
    for (const entry of table.spentBy(write.audit.requestId)) table.put({ ...entry, spentBy: undefined });
  }

  function mark(write: Write): void {
    const entry = owned(write);
    if (entry && !entry.marked) table.put({ ...entry, marked: true, spentBy: undefined });
  }

  function renew(writes: readonly Write[]): void {
    for (const write of writes) {
      const entry = owned(write);
      if (entry?.state === 'running') table.put({ ...entry, until: clock.now() + LEASE_MS });
    }
  }

  function resolve(id: string, effect: 'applied' | 'none'): boolean {
    const until = clock.now();
    const entry = live(id);
    if (!entry || !isUnknown(entry, until)) return false;
    const marked = (entry.marked || hasLapsed(entry, until)) && until < entry.until + MARK_MS;
    if (effect === 'none') table.delete(id);
    else table.put({ ...entry, state: 'finished', effect, until, marked, audit: undefined });
    return true;
  }

  const unknown = (limit: number) =>
    table
      .unknown(clock.now(), limit)
      .flatMap((entry) =>
        entry.audit
          ? { id: entry.id, keyed: entry.protection === 'key', expiresAt: expiryOf(entry), audit: entry.audit }
          : [],
      );

  return {
    claim: (write, twins) => atomically(() => claim(write, twins)),
    look: (id) =>
      atomically(() => {
        const entry = live(id);
        return entry && view(entry);
      }),
    settle: (write, settlement) => atomically(() => settle(write, settlement)),
    mark: (write) => atomically(() => mark(write)),
    withdraw: (write) => atomically(() => withdraw(write)),
    renew: (writes) => atomically(() => renew(writes)),
    unknown: async (limit) => unknown(limit),
    resolve: (id, effect) => atomically(() => resolve(id, effect)),
  };
}
