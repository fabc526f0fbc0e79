import { createHash, randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { createLogger } from '../../dist/admin/log.js';
import { loadConfig } from '../../dist/config/load.js';
import { systemClock } from '../../dist/runtime/clock.js';
import { Trigger } from '../../dist/runtime/trigger.js';
import { openStore } from '../../dist/stores/open.js';
import { configFile, stdioUpstream } from './targets.js';

const BATCH = 5000;
const DAY_MS = 86_400_000;

/** Fills a new SQLite store through Belay's own interface. Gives its `store` setting and a sample of request ids. */
async function seed(count, add) {
  const file = configFile({ servers: { upstream: stdioUpstream() } });
  const store = await openStore(loadConfig({ file }).store, { clock: systemClock, logger: createLogger('warn') });
  const start = Date.now() - count;
  const requestIds = [];
  for (let from = 0; from < count; from += BATCH) {
    const records = Array.from({ length: Math.min(BATCH, count - from) }, (_, index) => ({
      requestId: randomUUID(),
      at: start + from + index,
      subject: `user-${index % 500}`,
      org: `org-${index % 20}`,
      server: 'upstream',
      tool: 'save',
      kind: 'write',
      outcome: 'OK',
      effect: 'applied',
      replayed: false,
      durationMs: 3,
    }));
    await Promise.all(records.map((record) => add(store, record)));
    // Reading makes the store write what it has buffered.
    await store.audit.read({}, { order: 'newest', limit: 1 });
    requestIds.push(records[0].requestId);
  }
  await store.close();
  return { store: `sqlite:${join(dirname(file), 'belay.db')}`, requestIds };
}

export const seedAudit = (count) => seed(count, (store, record) => store.audit.append(record));

export const seedKeys = (count) =>
  seed(count, async (store, audit) => {
    const id = createHash('sha256').update(audit.requestId).digest('base64url');
    const key = {
      id,
      protection: 'key',
      fingerprint: id,
      callerId: audit.subject,
      keepMs: DAY_MS,
      rerunUnknown: false,
    };
    const write = { ...key, audit: { ...audit, outcome: 'STARTED', effect: 'unknown' } };
    const { state } = await store.writes.claim(write, new Trigger());
    if (state !== 'won') throw new Error(`A new key's claim was answered with "${state}".`);
    const answer = JSON.stringify({ result: { content: [{ type: 'text', text: `echo:${audit.requestId};` }] } });
    await store.writes.settle(write, { state: 'finished', effect: 'applied', answer });
    store.audit.append(audit);
  });
