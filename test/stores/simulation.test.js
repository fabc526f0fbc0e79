import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { caughtUp, eachStore, finished, open, peek, steppedClock, write } from '../support/stores.js';

const RUNS = Number(process.env.SIMULATION_RUNS ?? 1000);
const SEED = Number(process.env.SIMULATION_SEED ?? 1);
/** Runs that share a store and a clock, each with its own keys, so that their steps share commits. */
const TOGETHER = 250;
const STEPS = 30;
const [LEASE, KEEP, MARK] = [5000, 700_000, 600_000];

const pick = fc.nat({ max: 999 }).map((n) => (list) => list[n % list.length]);
const step = fc.record({
  action: fc.constantFrom('key', 'key', 'key', 'keyless', 'keyless', 'settle', 'settle', 'settle', 'mark', 'resolve'),
  a: pick,
  b: pick,
  c: pick,
  d: pick,
});

/** What the documented rules allow, with no storage: every write that has won and is still remembered. */
class Model {
  writes = [];
  /** Won claims whose owner may still settle them. */
  owned = [];

  constructor(time) {
    this.time = time;
  }

  lapsed = (w) => w.state === 'running' && w.ends <= this.time.now;
  unknown = (w) => w.state === 'unknown' || this.lapsed(w);
  remembered = (w) => this.time.now < w.ends + (w.keyless && w.state === 'finished' ? MARK : KEEP);
  marks = (w) => w.keyless && !w.spent && (w.marked || this.lapsed(w));
  find = (id) => this.writes.find((w) => w.id === id && this.remembered(w));
  forget = (id) => {
    this.writes = this.writes.filter((w) => w.id !== id);
  };
  answer = (w) => (this.unknown(w) ? { state: 'unknown' } : w.state === 'running' ? { state: 'running' } : w.result);

  claim(attempt, instance) {
    const { id, fingerprint, rerunUnknown } = attempt;
    const keyless = attempt.protection === 'mark';
    const earlier = this.find(id);
    if (earlier && earlier.fingerprint !== fingerprint) return { state: 'mismatch' };
    if (earlier && !(rerunUnknown && this.unknown(earlier))) return this.answer(earlier);
    const same = keyless ? this.writes.filter((w) => w.keyless && w.fingerprint === fingerprint) : [];
    const marks = same.filter((w) => this.marks(w) && this.time.now < w.ends + MARK);
    // Which of several marks is consumed is the store's choice.
    if (marks.length > 1) return undefined;
    if (marks[0]) {
      marks[0].spent = this.answer(marks[0]).state !== 'running';
      return this.answer(marks[0]);
    }
    const twin = (w) => w.state === 'running' && !this.lapsed(w) && !w.spent && w.instance !== instance;
    if (same.some(twin)) return { state: 'running' };
    for (const w of this.writes) w.spent ||= this.marks(w);
    this.forget(id);
    const won = { id, attempt, instance, keyless, fingerprint, state: 'running', ends: this.time.now + LEASE };
    this.writes.push(won);
    this.owned.push(won);
    return { state: 'won' };
  }

  settle(w, settlement) {
    const current = this.writes.includes(w);
    w.settled = true;
    if (settlement.state !== 'unknown') this.owned = this.owned.filter((other) => other !== w);
    if (settlement.state === 'finished') {
      if (!current && (w.keyless || this.find(w.id))) return;
      this.forget(w.id);
      this.writes.push(Object.assign(w, { state: 'finished', result: settlement, ends: this.time.now }));
    } else if (current && w.state !== 'finished') {
      if (settlement.state === 'free') this.forget(w.id);
      else Object.assign(w, { state: 'unknown', ends: this.time.now });
    }
  }

  resolve(id, effect) {
    const w = this.find(id);
    if (!w || !this.unknown(w)) return false;
    w.marked = (w.marked || this.lapsed(w)) && this.time.now < w.ends + MARK;
    if (effect === 'none') this.forget(id);
    else Object.assign(w, { state: 'finished', result: finished(undefined), ends: this.time.now });
    return true;
  }

  /** A sweep may or may not have removed an expired write, so the simulation leaves those alone. */
  dropExpired() {
    this.owned = this.owned.filter(this.remembered);
    this.writes = this.writes.filter(this.remembered);
  }
}

async function play({ action, a, b, c, d }, name, model, instances, seen) {
  const instance = a(instances);
  const owned = a(model.owned);
  if (action === 'key' || action === 'keyless') {
    const attempt = write(action === 'key' ? `${name} ${b(['x', 'x', 'y'])}` : undefined, {
      callerId: name,
      keepMs: KEEP,
      fingerprint: c(['p', 'p', 'p', 'p', 'q']),
      rerunUnknown: d([false, false, false, true]),
    });
    const expected = model.claim(attempt, instance);
    if (!expected) return;
    seen.add(`${action} ${expected.state}`);
    expect(await peek(instance.store, attempt), name).toEqual(expected);
  } else if (action === 'settle' && owned) {
    const answer = finished(owned.attempt.audit.requestId, c(['applied', 'unknown']));
    const settlement = b([answer, answer, { state: 'unknown' }, { state: 'free' }]);
    model.settle(owned, settlement);
    await owned.instance.store.writes.settle(owned.attempt, settlement);
  } else if (action === 'mark' && owned?.keyless) {
    if (!owned.marked) Object.assign(owned, { marked: true, spent: false });
    owned.instance.store.writes.mark(owned.attempt);
  } else if (action === 'resolve' && model.writes.length > 0) {
    const [{ id }, effect] = [b(model.writes), c(['applied', 'none'])];
    const expected = model.resolve(id, effect);
    seen.add(`resolve ${expected}`);
    expect(await instance.store.writes.resolve(id, effect), name).toBe(expected);
  }
}

eachStore(({ config, shared }) => {
  test(`${RUNS} interleavings of claims, results, marks, pauses and operators follow the model`, async () => {
    const seen = new Set();
    for (let seed = SEED; seed < SEED + RUNS; seed += TOGETHER) {
      const { time } = steppedClock();
      const settings = config();
      const instances = [];
      for (const clock of Array.from({ length: shared ? 3 : 1 }, () => steppedClock(time))) {
        instances.push({ clock, store: await open(settings, { clock, simulatedTime: true }) });
      }
      const models = Array.from({ length: TOGETHER }, () => new Model(time));
      const rounds = await fc.sample(fc.noBias(fc.tuple(pick, pick, ...models.map(() => step))), {
        seed,
        numRuns: STEPS,
      });
      for (const [wait, awake, ...steps] of rounds) {
        await Promise.all(
          steps.map((each, run) => play(each, `seed ${seed} run ${run}`, models[run], instances, seen)),
        );
        await Promise.all(instances.map(({ store }) => caughtUp(store)));

        // Time passes. One instance renews its leases and sweeps; the others are paused.
        time.now += wait([0, 0, 0, 0, 1, 1, 1000, 1000, 2500, LEASE - 1, LEASE, MARK / 2]);
        const instance = awake([...instances, undefined]);
        for (const model of models) {
          for (const w of model.writes) {
            if (w.instance === instance && w.state === 'running' && !w.settled) w.ends = time.now + LEASE;
          }
          model.dropExpired();
        }
        instance?.clock.tick();
        if (instance) await caughtUp(instance.store);
      }
      const unknown = models.flatMap((model) => model.writes.filter(model.unknown).map(({ id }) => id));
      expect((await instances[0].store.writes.unknown(1e6)).map(({ id }) => id).sort()).toEqual(unknown.sort());
      await Promise.all(instances.map(({ store }) => store.close()));
    }
    // Every answer that a claim or a resolution can get was met.
    expect(seen.size).toBe(11);
  });

  test('a rolling window admits exactly what a list of every admitted call would', async () => {
    const clock = steppedClock();
    const store = await open(config(), { clock, simulatedTime: true });
    const windows = [1, 3, 10, 40].map((limit) => ({ id: `w${limit}`, limit, windowMs: 50 + limit * 30, times: [] }));
    const call = fc.tuple(fc.constantFrom(0, 0, 0, 1, 1, 7, 20, 80), fc.shuffledSubarray(windows, { minLength: 1 }));
    let refusals = 0;
    for (const [ms, charged] of await fc.sample(call, { seed: SEED, numRuns: 1000 })) {
      clock.time.now += ms;
      const waits = charged.map(({ times, limit, windowMs }) => (times.at(-limit) ?? 0) + windowMs - clock.now());
      const retryAfterMs = Math.max(...waits);
      const expected = retryAfterMs > 0 ? { index: waits.indexOf(retryAfterMs), retryAfterMs } : undefined;
      expect(await store.rates.admit(charged)).toEqual(expected);
      if (expected) refusals++;
      else for (const { times } of charged) times.push(clock.now());
    }
    expect(refusals).toBeGreaterThan(100);
  });
});
