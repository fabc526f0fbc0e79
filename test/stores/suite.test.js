import { describe, expect, test } from 'vitest';
import { Trigger } from '../../dist/runtime/trigger.js';
import {
  caughtUp,
  claim,
  DAY,
  eachStore,
  finished,
  open,
  peek,
  record,
  run,
  steppedClock,
  write,
} from '../support/stores.js';

const [WON, UNKNOWN, RUNNING, FREE] = ['won', 'unknown', 'running', 'free'].map((state) => ({ state }));
const MINUTE = 60_000;

eachStore(({ config, shared }) => {
  /** `other` is a second instance where the store can have one. Each has its own timers and they share the time. */
  async function setUp(settings) {
    const clock = steppedClock();
    const otherClock = shared ? steppedClock(clock.time) : clock;
    const both = { ...config(), ...settings };
    const store = await open(both, { clock, simulatedTime: true });
    const other = shared ? await open(both, { clock: otherClock, simulatedTime: true }) : store;
    const pass = (ms) => {
      clock.time.now += ms;
    };
    /** Awaits a call on `other`, letting it look again as time would. */
    async function waited(waiting) {
      const timer = setInterval(otherClock.tick, 20);
      return waiting.finally(() => clearInterval(timer));
    }
    return { store, other, clock, otherClock, pass, waited };
  }

  describe('keys', () => {
    test('30 copies at once run once and get one answer', async () => {
      const { store, other, waited } = await setUp();
      let runs = 0;
      const copies = Array.from({ length: 30 }, async (_, index) => {
        const [instance, copy] = [index % 2 ? store : other, write('k')];
        const result = await claim(instance, copy);
        if (result.state !== 'won') return result.answer;
        await instance.writes.settle(copy, finished(`run ${++runs}`));
        return `run ${runs}`;
      });
      expect(await waited(Promise.all(copies.filter((_, index) => index % 2 === 0)))).toEqual(Array(15).fill('run 1'));
      expect(runs).toBe(1);
    });

    test('an answer comes back exactly, with its effect', async () => {
      const { store, other } = await setUp();
      const answers = ['', 'é€😀\0"\\', 'x'.repeat(3_000_000), '{"n":18446744073709551615}'];
      await Promise.all(answers.map((answer, key) => run(store, write(`k${key}`), finished(answer, 'unknown'))));
      for (const [key, answer] of answers.entries()) {
        expect(await peek(other, write(`k${key}`))).toEqual(finished(answer, 'unknown'));
      }
    });

    test('other arguments are a mismatch, running or finished', async () => {
      const { store, other } = await setUp();
      const first = await run(store, write('k'));
      expect(await claim(other, write('k', { fingerprint: 'other' }))).toEqual({ state: 'mismatch' });
      await store.writes.settle(first, finished('a'));
      expect(await claim(other, write('k', { fingerprint: 'other' }))).toEqual({ state: 'mismatch' });
    });

    test('a waiting copy runs when the first is freed, and stops waiting when its caller leaves', async () => {
      const { store, other, waited } = await setUp();
      const first = await run(store, write('k'));
      const left = new Trigger();
      const [leaving, staying] = [claim(other, write('k'), left), claim(other, write('k'))];
      await caughtUp(other);
      left.fire(true);
      expect(await leaving).toEqual(RUNNING);
      await store.writes.settle(first, FREE);
      expect(await waited(staying)).toEqual(WON);
    });

    test('a running write keeps its lease and its key for longer than either lasts', async () => {
      const { store, other, clock, pass } = await setUp();
      const first = await run(store, write('k', { keepMs: 1000 }));
      for (let second = 0; second < 12; second += 3) {
        pass(3000);
        clock.tick();
        await caughtUp(store);
      }
      expect(await peek(other, write('k'))).toEqual(RUNNING);
      await store.writes.settle(first, finished('a'));
      pass(999);
      expect(await peek(other, write('k'))).toEqual(finished('a'));
      pass(1);
      expect(await peek(other, write('k', { fingerprint: 'other' }))).toEqual(WON);
    });

    test('a lapsed lease is unknown, never free, and the late result replaces it', async () => {
      const { store, other, pass } = await setUp();
      const first = await run(store, write('k'));
      expect(await other.writes.unknown(10)).toEqual([]);
      pass(5000);
      expect(await claim(other, write('k'))).toEqual(UNKNOWN);
      expect(await other.writes.unknown(10)).toMatchObject([{ id: 'k', keyed: true, audit: first.audit }]);
      await store.writes.settle(first, finished('late'));
      expect(await claim(other, write('k'))).toEqual(finished('late'));
      expect(await other.writes.unknown(10)).toEqual([]);
    });

    test('rerunUnknown frees only an unknown outcome with the same arguments', async () => {
      const { store, other } = await setUp();
      const first = await run(store, write('k'));
      expect(await peek(other, write('k', { rerunUnknown: true }))).toEqual(RUNNING);
      await store.writes.settle(first, UNKNOWN);
      expect(await peek(other, write('k', { rerunUnknown: true, fingerprint: 'b' }))).toEqual({ state: 'mismatch' });
      expect(await peek(other, write('k', { rerunUnknown: true }))).toEqual(WON);
    });

    test('an operator resolves unknown writes, listed newest first', async () => {
      const { store, other, clock } = await setUp();
      for (const [at, key] of ['b', 'c', 'a'].entries()) await run(store, write(key, { at }), UNKNOWN);
      await run(store, write('running'));
      expect(await other.writes.unknown(2)).toMatchObject([{ id: 'a', expiresAt: clock.now() + DAY }, { id: 'c' }]);
      expect(await other.writes.resolve('a', 'applied')).toBe(true);
      expect(await other.writes.resolve('b', 'none')).toBe(true);
      for (const id of ['a', 'b', 'running', 'absent']) expect(await other.writes.resolve(id, 'none')).toBe(false);
      expect(await claim(store, write('a'))).toEqual({ state: 'finished', effect: 'applied' });
      expect(await claim(store, write('b'))).toEqual(WON);
    });

    test('an old owner cannot touch a key that was resolved and claimed again', async () => {
      const { store, other, pass } = await setUp();
      const old = await run(store, write('k'));
      pass(5000);
      await other.writes.resolve('k', 'none');
      const second = await run(other, write('k'));
      for (const settlement of [FREE, UNKNOWN, finished('old')]) await store.writes.settle(old, settlement);
      expect(await peek(store, write('k'))).toEqual(RUNNING);
      await other.writes.settle(second, finished('new'));
      await store.writes.settle(old, finished('old'));
      expect(await peek(store, write('k'))).toEqual(finished('new'));
    });

    test('the cap on stored answers drops the oldest bodies and no key', async () => {
      const { store, other } = await setUp({ maxStoredBytes: 3000 });
      const body = 'é'.repeat(500);
      for (const key of 'abcde') await run(store, write(key), finished(body));
      await run(store, write('f'), finished(body.repeat(4)));
      const replays = await Promise.all([...'abcdef'].map((key) => peek(other, write(key))));
      expect(replays).toEqual([undefined, undefined, body, body, body, undefined].map((answer) => finished(answer)));
    });
  });

  describe('marks', () => {
    async function lost(store, fields, settlement = finished('lost')) {
      const first = await run(store, write(undefined, fields));
      store.writes.mark(first);
      if (settlement) await store.writes.settle(first, settlement);
      return first;
    }

    test('identical writes that were answered all run, without awaiting the last', async () => {
      const { store } = await setUp();
      for (let count = 0; count < 3; count++) void store.writes.settle(await run(store, write()), FREE);
      await run(store, write());
      expect(await claim(store, write())).toEqual(WON);
    });

    test('a mark holds back exactly one identical call from its caller', async () => {
      const { store, other } = await setUp();
      await lost(store);
      expect(await claim(other, write(undefined, { callerId: 'ben' }))).toEqual(WON);
      expect(await claim(other, write())).toEqual(finished('lost'));
      expect(await claim(other, write())).toEqual(WON);
    });

    test('a mark lasts 10 minutes', async () => {
      const { store, other, pass } = await setUp();
      await lost(store, { keepMs: 1 });
      await lost(store, { callerId: 'ben' }, UNKNOWN);
      await lost(store, { callerId: 'cy' }, UNKNOWN);
      pass(10 * MINUTE - 1);
      expect(await claim(other, write())).toEqual(finished('lost'));
      expect(await claim(other, write(undefined, { callerId: 'ben' }))).toEqual(UNKNOWN);
      pass(1);
      expect(await claim(other, write(undefined, { callerId: 'cy' }))).toEqual(WON);
    });

    test.each(['key', 'mark', 'none'])('another write with protection %s clears the marks', async (protection) => {
      const { store, other } = await setUp();
      await lost(store);
      await run(other, write('other', { protection, fingerprint: 'other' }), FREE);
      expect(await claim(store, write())).toEqual(WON);
    });

    test('a retry waits for a marked write, and puts the mark back if it leaves', async () => {
      const { store, other, waited } = await setUp();
      const first = await lost(store, {}, null);
      await caughtUp(store);
      expect(await peek(other, write())).toEqual(RUNNING);
      const retry = claim(other, write());
      await caughtUp(other);
      await store.writes.settle(first, finished('late'));
      expect(await waited(retry)).toEqual(finished('late'));
    });

    test('an unknown outcome that its caller was told of is listed but holds nothing back', async () => {
      const { store, other } = await setUp();
      const first = await run(store, write(), UNKNOWN);
      expect(await claim(other, write())).toEqual(WON);
      expect(await other.writes.unknown(10)).toMatchObject([{ id: first.id, keyed: false }]);
    });

    test.runIf(shared)(
      "another instance's identical write is waited for, and counts as lost if it lapses",
      async () => {
        const { store, other, pass, waited } = await setUp();
        const answered = await run(store, write());
        const second = write();
        const waiting = claim(other, second);
        await caughtUp(other);
        await run(store, write());
        await store.writes.settle(answered, FREE);
        expect(await waited(waiting)).toEqual(WON);
        await other.writes.settle(second, FREE);

        const retry = claim(other, write());
        await caughtUp(other);
        pass(5000);
        expect(await waited(retry)).toEqual(UNKNOWN);
        expect(await claim(other, write())).toEqual(WON);
      },
    );
  });

  describe('rates', () => {
    const [two, three] = [2, 3].map((limit) => ({ id: `w${limit}`, limit, windowMs: limit * 1000 }));

    test('a call is charged to all its windows or none, and the longest wait is named', async () => {
      const { store, pass } = await setUp();
      for (const _ of 'ab') expect(await store.rates.admit([two, three])).toBeUndefined();
      pass(500);
      expect(await store.rates.admit([three, two])).toEqual({ index: 1, retryAfterMs: 1500 });
      expect(await store.rates.admit([three])).toBeUndefined();
      expect(await store.rates.admit([two, three])).toEqual({ index: 1, retryAfterMs: 2500 });
      pass(2499);
      expect(await store.rates.admit([two, three])).toEqual({ index: 1, retryAfterMs: 1 });
      pass(1);
      expect(await store.rates.admit([two, three])).toBeUndefined();
    });

    test('a window keeps its calls when its limit or length changes', async () => {
      const { store, pass } = await setUp();
      for (const _ of 'abc') {
        await store.rates.admit([three]);
        pass(100);
      }
      expect(await store.rates.admit([{ ...three, limit: 2 }])).toEqual({ index: 0, retryAfterMs: 2800 });
      expect(await store.rates.admit([{ ...three, windowMs: 9000 }])).toEqual({ index: 0, retryAfterMs: 8700 });
      expect(await store.rates.admit([{ ...three, limit: 4 }])).toBeUndefined();
    });

    test('calls that share a timestamp under a huge limit are all still counted', async () => {
      const { store, pass } = await setUp();
      const huge = { id: 'w', limit: 1e9, windowMs: MINUTE };
      for (let count = 0; count < 50; count++) {
        await store.rates.admit([huge]);
        pass(100);
      }
      expect((await store.rates.admit([{ ...huge, limit: 50 }])).retryAfterMs).toBe(MINUTE - 5000 + 900);
      expect(await store.rates.admit([{ ...huge, limit: 51 }])).toBeUndefined();
    });
  });

  describe('audit', () => {
    async function all(store, filter, order, limit = 1000) {
      const records = [];
      for (let page = { more: true }; page.more; records.push(...page.records)) {
        page = await store.audit.read(filter, { order, limit, cursor: page.cursor });
      }
      return records;
    }

    test('records are paged in both orders, and filtered', async () => {
      const { store, other, clock } = await setUp();
      const start = clock.now();
      const records = Array.from({ length: 1300 }, (_, n) =>
        record({
          at: start + n,
          subject: ['ana', 'b\n"\0\ud800é'][n % 2],
          ...(n % 3 === 0 && { org: 'acme', server: 'files' }),
          tool: `tool${Math.floor(n / 400)}`,
          ...(n % 500 === 7 ? { outcome: 'TIMEOUT' } : { outcome: 'OK', effect: 'applied' }),
        }),
      );
      records.push(record({ at: start, kind: 'admin', outcome: 'OK', target: records[9].requestId }));
      for (const [n, each] of records.entries()) {
        store.audit.append(each);
        if (n < 200 && n % 30 === 0) await all(store, { tool: 'none' }, 'newest');
      }
      expect(await all(store, {}, 'oldest', 97)).toEqual(records);
      expect(await all(other, {}, 'newest', 97)).toEqual(records.toReversed());
      for (const [filter, wanted] of [
        [{ requestId: records[9].requestId }, (_, n) => n === 9 || n === 1300],
        [{ subject: records[1].subject, org: 'acme' }, (_, n) => n % 6 === 3],
        [{ tool: 'tool1' }, (_, n) => n >= 400 && n < 800],
        [{ failed: true }, (_, n) => n % 500 === 7],
        [{ outcome: 'TIMEOUT', effect: 'unknown' }, (_, n) => n % 500 === 7],
        [{ since: start + 600, until: start + 610 }, (_, n) => n >= 600 && n <= 610],
        [{ tool: 'tool' }, () => false],
      ]) {
        expect(await all(other, filter, 'oldest', 50)).toEqual(records.filter(wanted));
      }
    });

    test('a claim shows as STARTED until its final record, which a follower sees too', async () => {
      const { store, other, clock } = await setUp();
      const follow = (cursor) => other.audit.read({}, { order: 'oldest', limit: 10, cursor });
      const empty = await follow();
      const first = await run(store, write('k', { at: clock.now() }), finished('a'));
      const started = await follow(empty.cursor);
      expect(started.records).toEqual([first.audit]);
      expect((await follow(started.cursor)).records).toEqual([]);
      const final = { ...first.audit, outcome: 'OK', effect: 'applied' };
      store.audit.append(final);
      expect(await all(store, {}, 'newest')).toEqual([final]);
      expect((await follow(started.cursor)).records).toEqual([final]);
    });

    test.runIf(shared)("a dead instance's STARTED record stays, once, and takes its place in time", async () => {
      const { store, other, clock, otherClock, pass } = await setUp();
      const { audit } = await run(store, write('k', { at: clock.now() }));
      pass(MINUTE);
      otherClock.tick();
      await expect
        .poll(async () => {
          other.audit.append(record({ at: clock.now(), outcome: 'OK' }));
          return (await all(other, {}, 'newest'))[0].outcome;
        })
        .toBe('OK');
      expect(await all(other, { outcome: 'STARTED' }, 'newest')).toEqual([audit]);
    });

    test('records go when their retention ends', async () => {
      const { store, clock, pass } = await setUp({ auditRetentionMs: DAY });
      store.audit.append(record({ at: clock.now(), outcome: 'OK' }));
      pass(DAY);
      expect(await all(store, {}, 'newest')).toHaveLength(1);
      pass(1);
      clock.tick();
      await caughtUp(store);
      // With the clock set back, only a record that was really removed stays hidden.
      pass(-DAY);
      expect(await all(store, {}, 'newest')).toEqual([]);
    });
  });
});
