import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '../test/support/wire.js';
import { seeded } from './random.js';

/** The share of writes that meet each fault on their way. */
const FAULT_SHARE = 0.02;
/** Without clients that stop at a refusal, no write would end with only `none`, and that check could not fail. */
const IMPATIENT_SHARE = 0.25;
const ATTEMPT_MS = 40_000;
const PATIENCE_MS = 120_000;
const MAX_UNFINISHED = 500;

/** What a client learnt: `run` is an acknowledgement's receipt. With no `effect`, it learnt nothing. */
const SILENCE = { retryable: true };

function interpret({ result, envelope }) {
  if (envelope) return { code: envelope.code, effect: envelope.effect, retryable: envelope.retryable };
  return result && !result.isError ? { effect: 'applied', run: result.content[0].text } : SILENCE;
}

/** Sends keyed writes to gateways picked at random, and keeps what each attempt was told. */
export class Clients {
  /** For each write, its attempts. */
  writes = [];
  #later = [];

  constructor({ seed, rate }, gateways, counts) {
    Object.assign(this, { seed, rate, gateways, counts });
  }

  /** Starts writes at a steady rate while `wanted()` holds, and waits for them all. */
  async run(wanted) {
    const unfinished = new Set();
    while (wanted()) {
      for (let due = this.rate / 50; due > 0 && unfinished.size < MAX_UNFINISHED; due--) {
        const write = this.#write().then(() => unfinished.delete(write));
        unfinished.add(write);
      }
      await sleep(20);
    }
    await Promise.all(unfinished);
  }

  /** Sends some writes again after every fault has healed, which shows whether their keys survived. */
  async repeatLate() {
    const worker = async () => {
      while (this.#later.length > 0) await this.#later.pop()();
    };
    await Promise.all(Array.from({ length: 32 }, worker));
  }

  async #write() {
    const attempts = [];
    const number = this.writes.push(attempts) - 1;
    const random = seeded(this.seed, 'write', number);
    const args = { write: number, beforeMs: random.between(0, 30), afterMs: random.between(0, 30) };
    const [lost, cut, copied, late] = Array.from({ length: 4 }, () => random.chance(FAULT_SHARE));
    const impatient = random.chance(IMPATIENT_SHARE);

    const send = async ({ waitMs = ATTEMPT_MS, deaf = false } = {}) => {
      const attempt = attempts.push(SILENCE) - 1;
      const options = { key: `key-${number}`, meta: { 'chaos/attempt': attempt }, signal: AbortSignal.timeout(waitMs) };
      const heard = await call(random.pick(this.gateways).url, 'append', args, options).then(interpret, () => SILENCE);
      if (!deaf) attempts[attempt] = heard;
      else if (heard !== SILENCE) this.#count('lost replies');
      if (waitMs < ATTEMPT_MS && options.signal.aborted) this.#count('cut streams');
      return attempts[attempt];
    };

    const copies = Array.from({ length: copied ? random.between(1, 4) : 0 }, () => send());
    if (copied) this.#count('duplicate sends');
    let heard = await send({ deaf: lost, waitMs: cut ? random.between(1, 40) : undefined });
    const deadline = Date.now() + PATIENCE_MS;
    while (heard.retryable && !(impatient && heard.effect === 'none') && Date.now() < deadline) {
      await sleep(random.between(0, Math.min(25 * 2 ** attempts.length, 2000)));
      heard = await send();
    }
    await Promise.all(copies);
    if (heard.code === 'OUTCOME_UNKNOWN' || (late && heard.run)) {
      this.#later.push(() => {
        this.#count('late repeats');
        return send();
      });
    }
  }

  #count(fault) {
    this.counts[fault] = (this.counts[fault] ?? 0) + 1;
  }
}
