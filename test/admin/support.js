import { randomUUID } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { createAdmin } from '../../dist/admin/admin.js';
import { createLogger } from '../../dist/admin/log.js';
import { loadConfig } from '../../dist/config/load.js';
import { parseConfig } from '../../dist/config/parse.js';
import { systemClock } from '../../dist/runtime/clock.js';
import { sha256 } from '../../dist/runtime/sha256.js';
import { openStore } from '../../dist/stores/open.js';
import { configFile, serve } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { ledgerServer } from '../support/scratch.js';
import { call } from '../support/wire.js';

export const ADMIN = 'admin-0123456789abcdef0123456789';
export const ANA = 'ana-0123456789abcdef0123456789';
export const admin = { sha256: sha256(ADMIN) };
export const auth = { tokens: [{ token: ANA, subject: 'ana', org: 'acme', scopes: ['tools:read', 'tools:write'] }] };
export const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });
export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 100 });
const logger = createLogger('silent');

export const record = (fields) => ({
  requestId: randomUUID(),
  at: Date.now(),
  subject: 'ana',
  org: 'acme',
  server: 'crm',
  tool: 'search',
  kind: 'read',
  outcome: 'OK',
  effect: 'none',
  replayed: false,
  durationMs: 0,
  ...fields,
});

/** A real `belay serve` in front of the ledger server, with a SQLite store. */
export async function gateway(config = {}, options = {}) {
  const { server, rows } = ledgerServer();
  const file = configFile({ servers: { ledger: server }, ...config });
  const running = await serve(['-c', file], options);
  const base = new URL(running.url).origin;
  return {
    ...running,
    file,
    rows,
    base,
    link: () => eventually(() => /http\S+\/console\S*/.exec(running.output())[0]),
  };
}

/** Leaves a write of unknown outcome: the ledger server adds its row and dies. Gives its request id and a retry. */
export async function loseWrite(url, key, options) {
  const retry = () =>
    eventually(async () => {
      const answer = await call(url, 'append', { value: key, after: 'exit' }, { key, ...options });
      if (answer.envelope.code === 'UPSTREAM_UNAVAILABLE') throw new Error('The server is still restarting.');
      return answer;
    });
  return { requestId: (await retry()).envelope.requestId, retry };
}

/** The store that a config file names, opened in this process. */
export async function storeOf(file) {
  const store = await openStore(loadConfig({ file }).store, { clock: systemClock, logger });
  onTestFinished(() => store.close());
  return store;
}

/** The admin part alone, on a clock that the test moves. */
export async function standalone(servers = []) {
  const clock = manualClock();
  const config = parseConfig({ store: 'memory', admin }, { baseDir: '.' });
  const store = await openStore(config.store, { clock, logger });
  onTestFinished(() => store.close());
  const status = { servers: () => servers, tools: () => [], load: () => ({ calls: 0, sessions: 0, parked: 0 }) };
  const part = createAdmin({ store, status, clock, logger, config: () => config, authenticated: () => false });
  const get = async (url) =>
    (await part.route({ method: 'GET', url, ...bearer(ADMIN) }, new URL(url, 'http://belay'))).body;
  return {
    clock,
    observe: (fields) => part.observe(record({ at: clock.now() - (fields?.durationMs ?? 0), ...fields })),
    metrics: () => get('/metrics'),
    overview: async (minutes = 5) => JSON.parse(await get(`/console/api/overview?minutes=${minutes}`)),
  };
}
