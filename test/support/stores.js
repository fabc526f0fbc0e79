import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { systemClock } from '../../dist/runtime/clock.js';
import { Trigger } from '../../dist/runtime/trigger.js';
import { openStore } from '../../dist/stores/open.js';
import { program } from './programs.js';
import { startCluster, startRedis } from './redis.js';
import { scratch } from './scratch.js';

export const hasRedis = Boolean(program('redis-server'));
export const DAY = 86_400_000;

const DEFAULTS = { maxStoredBytes: 2 ** 28, auditRetentionMs: 30 * DAY };
export const sqliteConfig = (path = join(scratch(), 'belay.db')) => ({ ...DEFAULTS, type: 'sqlite', path });
export const redisConfig = (url, settings) => ({
  ...DEFAULTS,
  type: 'redis',
  url,
  prefix: randomUUID(),
  acceptVolatile: false,
  replicas: 0,
  ...settings,
});

/** Opens a store until the current test ends. `logs` collects its messages. */
export async function open(config, { clock = systemClock, logs = [], ...options } = {}) {
  const log = (fields, message) => logs.push({ ...fields, message });
  const store = await openStore(config, {
    clock,
    logger: { debug: log, info: log, warn: log, error: log },
    ...options,
  });
  onTestFinished(() => store.close());
  return store;
}

/** Declares the same tests for every kind of store. `config()` describes a new, empty one. */
export function eachStore(declare) {
  describe('memory', () => declare({ shared: false, config: () => ({ ...DEFAULTS, type: 'memory' }) }));
  describe('sqlite', () => declare({ shared: true, config: sqliteConfig }));
  for (const [name, start] of Object.entries({ redis: startRedis, 'redis cluster': startCluster })) {
    describe.skipIf(!hasRedis)(name, () => {
      let server;
      beforeAll(async () => {
        // These tests never kill the server, so they need not wait for its disk.
        server = await start({ appendonly: 'no' });
      });
      afterAll(() => server?.stop());
      declare({ shared: true, config: () => redisConfig(server.url, { acceptVolatile: true }) });
    });
  }
}

/** A clock whose time a test sets, and whose timers fire only when it says so: without `tick`, a store is paused. */
export function steppedClock(time = { now: Date.parse('2027-01-01T00:00:00Z') }) {
  const timers = new Set();
  return {
    time,
    now: () => time.now,
    after(_ms, action) {
      const timer = { action };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    /** Fires every timer that is set. */
    tick() {
      for (const timer of [...timers]) if (timers.delete(timer)) timer.action();
    },
  };
}

export const record = (fields) => ({
  requestId: randomUUID(),
  at: Date.now(),
  subject: 'ana',
  tool: 'append',
  kind: 'write',
  outcome: 'STARTED',
  effect: 'unknown',
  replayed: false,
  durationMs: 0,
  ...fields,
});

/** A write with this key or, if it is undefined, with none. */
export function write(key, { at = Date.now(), ...fields } = {}) {
  const audit = record({ at });
  const protection = key === undefined ? 'mark' : 'key';
  const id = key ?? audit.requestId;
  return { id, protection, fingerprint: 'same', callerId: 'ana', keepMs: DAY, rerunUnknown: false, audit, ...fields };
}

export const finished = (answer, effect = 'applied') => ({ state: 'finished', effect, answer });

export const claim = (store, attempt, left = new Trigger()) => store.writes.claim(attempt, left);

/** A claim whose caller does not wait. */
export function peek(store, attempt) {
  const left = new Trigger();
  left.fire(true);
  return claim(store, attempt, left);
}

/** Claims a write that must win, and settles it if a settlement is given. */
export async function run(store, attempt, settlement) {
  const { state } = await peek(store, attempt);
  if (state !== 'won') throw new Error(`The claim was ${state}.`);
  if (settlement) await store.writes.settle(attempt, settlement);
  return attempt;
}

/** Resolves once every step that the store has been given has taken effect. */
export const caughtUp = (store) => store.writes.resolve('no such write', 'none');
