import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { configFile, embed, serve } from '../support/belay.js';
import { freePort } from '../support/redis.js';
import { ledgerServer } from '../support/scratch.js';
import { call } from '../support/wire.js';

test('`listen` sets the address', async () => {
  const port = await freePort();
  const { url } = await embed({ listen: { host: '127.0.0.2', port } });
  expect(url).toBe(`http://127.0.0.2:${port}/mcp`);
  expect((await fetch(new URL('/healthz', url))).status).toBe(200);
});

test('`dialect` changes how a failure is written', async () => {
  const { server } = ledgerServer();
  const wrongArgument = async (dialect) => call((await embed({ servers: { server }, dialect })).url, 'append_strict');
  expect(await wrongArgument('belay')).toMatchObject({ status: 200, envelope: { code: 'INVALID_INPUT' } });
  expect(await wrongArgument('aeris')).toMatchObject({ status: 422, result: undefined });
});

test.each([
  ['info', true],
  ['error', false],
])("`log.level: %s` logs a server's noise: %s", async (level, logged) => {
  const { server } = ledgerServer();
  server.args.unshift('--import', 'data:text/javascript,console.log("Warming up")');
  const { url, output, stop } = await serve(['-c', configFile({ servers: { server }, log: { level } })]);
  await call(url, 'echo');
  await stop();
  expect(output().includes('Warming up')).toBe(logged);
});

test('`drain` ends a shutdown that a call would hold up', async () => {
  const { server, rows } = ledgerServer();
  const defaults = { timeout: '10min', grace: '10min' };
  const { url, stop } = await serve(['-c', configFile({ servers: { server }, defaults, drain: '100ms' })]);
  // It would answer within the default drain of 30 s.
  const answer = call(url, 'append', { delayMs: 25_000 });
  await expect.poll(rows).toHaveLength(1);
  await stop();
  expect((await answer).envelope).toMatchObject({ code: 'OUTCOME_UNKNOWN', effect: 'unknown' });
});

test.each([{ token: 'operator' }, { sha256: createHash('sha256').update('operator').digest('hex') }])(
  '`admin: %j` opens the metrics, and no tool',
  async (admin) => {
    const { url } = await embed({ admin, auth: { tokens: [{ token: 'caller', subject: 'ana', scopes: ['x'] }] } });
    const metrics = (token) => fetch(new URL('/metrics', url), { headers: { authorization: `Bearer ${token}` } });
    expect([(await metrics('operator')).status, (await metrics('caller')).status]).toEqual([200, 401]);
    expect((await call(url, 'echo', {}, { token: 'operator' })).status).toBe(401);
  },
);
