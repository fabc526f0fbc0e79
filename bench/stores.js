// Measures the default SQLite store in this process: node bench/stores.js
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { digest } from '../dist/protocol/canonical.js';
import { systemClock } from '../dist/runtime/clock.js';
import { Trigger } from '../dist/runtime/trigger.js';
import { openStore } from '../dist/stores/open.js';

const IN_FLIGHT = 32;
const ROUND = 100_000;
const ROUNDS = Number(process.argv[2] ?? 20);
const DAY = 86_400_000;
const fingerprint = digest('arguments');
const answer = JSON.stringify({ result: { content: [{ type: 'text', text: 'x'.repeat(100) }] } });

const folder = mkdtempSync(join(tmpdir(), 'belay-bench-'));
const path = join(folder, 'belay.db');
const config = { type: 'sqlite', path, maxStoredBytes: 2 ** 28, auditRetentionMs: 30 * DAY };
const store = await openStore(config, { clock: systemClock, logger: console });

const record = (requestId, kind, outcome, effect) => ({
  requestId,
  at: Date.now(),
  subject: 'ana',
  org: 'acme',
  server: 'crm',
  tool: 'ticket',
  kind,
  outcome,
  effect,
  replayed: false,
  durationMs: 1,
});

async function read(n) {
  store.audit.append(record(randomUUID(), 'read', 'OK', 'none'));
  if (n % 16 === 0) await nextTurn();
}

/** A claim, its result and its audit record. */
async function keyedWrite() {
  const requestId = randomUUID();
  const audit = record(requestId, 'write', 'STARTED', 'unknown');
  const id = digest(requestId);
  const write = { id, protection: 'key', fingerprint, callerId: 'ana', keepMs: DAY, rerunUnknown: false, audit };
  const { state } = await store.writes.claim(write, new Trigger());
  if (state !== 'won') throw new Error(`A new key was ${state}.`);
  await store.writes.settle(write, { state: 'finished', effect: 'applied', answer });
  store.audit.append(record(requestId, 'write', 'OK', 'applied'));
}

async function measure(name, calls, call) {
  const pauses = monitorEventLoopDelay();
  pauses.enable();
  const [before, start] = [process.cpuUsage(), performance.now()];
  let next = 0;
  const worker = async () => {
    while (next < calls) await call(next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, worker));
  await store.audit.read({}, { order: 'newest', limit: 1 });
  const { user, system } = process.cpuUsage(before);
  pauses.disable();
  return {
    name,
    'user µs': Number((user / calls).toFixed(1)),
    'system µs': Number((system / calls).toFixed(1)),
    'per second': Math.round((calls * 1000) / (performance.now() - start)),
    'longest pause ms': Math.round(pauses.max / 1e6),
    'RSS MB': Math.round(process.memoryUsage.rss() / 1e6),
    'file MB': Math.round(statSync(path).size / 1e6),
  };
}

try {
  const rows = [];
  for (let round = 0; round < ROUNDS; round++) {
    rows.push(await measure(`keyed writes, from ${round * ROUND} keys`, ROUND, keyedWrite));
  }
  for (let round = 0; round < 3; round++) rows.push(await measure('1,000,000 audit records', 1e6, read));
  console.table(rows);
} finally {
  await store.close();
  rmSync(folder, { recursive: true });
}
