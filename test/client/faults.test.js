// Each client, through a proxy that injects faults, to a real gateway. Effects are counted in the upstream's ledger.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { embed } from '../support/belay.js';
import { ledgerServer, scratch } from '../support/scratch.js';
import { CALLERS } from './callers.js';
import { faultProxy } from './fault-proxy.js';

const waitFor = (seconds) => ({ status: 429, headers: { 'retry-after': seconds } });
const keysOf = ({ calls }) => new Set(calls.map(({ _meta }) => _meta['belay/idempotency-key']));

describe.each(CALLERS)('%s', (_, callerOf) => {
  async function behind(faults, config) {
    const { server, rows } = ledgerServer();
    const { url } = await embed({ store: `sqlite:${join(scratch(), 'belay.db')}`, servers: { server }, ...config });
    const proxy = await faultProxy(url, faults);
    return { proxy, rows, call: await callerOf(proxy.url) };
  }

  test('a read survives a 503 and then a cut stream', async () => {
    const { proxy, call } = await behind([{ status: 503 }, 'cut']);
    expect(await call('echo')).toMatchObject([{ value: { run: expect.any(String) } }]);
    expect(proxy.calls).toHaveLength(3);
  });

  test('Retry-After is honoured, and a wait of 1,740 s is handed back', async () => {
    const { proxy, call } = await behind([waitFor(1), undefined, waitFor(1740)]);
    expect((await call('echo'))[0]).toHaveProperty('value');
    expect(proxy.calls[1].at - proxy.calls[0].at).toBeGreaterThan(995);
    expect(await call('echo')).toMatchObject([
      { error: { name: 'RateLimitError', retryAfterSeconds: 1740, retryable: true, effect: 'none' } },
    ]);
    expect(proxy.calls).toHaveLength(3);
  });

  test('a protected write survives two lost replies with one effect', async () => {
    const { proxy, rows, call } = await behind(['lose', 'cut']);
    expect((await call('append', { value: 1 }))[0]).toHaveProperty('value');
    expect([proxy.calls.length, keysOf(proxy).size, rows().length]).toEqual([3, 1, 1]);
    await call('append', { value: 1 });
    expect([keysOf(proxy).size, rows().length]).toEqual([2, 2]);
  });

  test.each([
    ['keys are off', { defaults: { idempotency: 'off' } }],
    ['keys would not survive a restart', { store: 'memory' }],
  ])('a write is sent once and reports unknown when %s', async (_, config) => {
    const { proxy, rows, call } = await behind(['lose'], config);
    expect(await call('append')).toMatchObject([
      { error: { name: 'TransportError', code: 'OUTCOME_UNKNOWN', effect: 'unknown', retryable: false } },
    ]);
    expect([proxy.calls.length, rows().length]).toEqual([1, 1]);
  });

  test("a refused retry keeps the first attempt's unknown", async () => {
    const { proxy, rows, call } = await behind(['lose'], { defaults: { rateLimit: '1/h' } });
    expect(await call('append')).toMatchObject([
      { error: { code: 'RATE_LIMITED', effect: 'unknown', retryable: false } },
    ]);
    expect([proxy.calls.length, rows().length]).toEqual([2, 1]);
  });

  test('a write whose upstream dies is not run again, and the next call works', async () => {
    const { proxy, rows, call } = await behind([]);
    expect(await call('append', { after: 'exit' })).toMatchObject([
      { error: { name: 'ToolError', code: 'OUTCOME_UNKNOWN', effect: 'unknown', retryable: false } },
    ]);
    expect([proxy.calls.length, rows().length]).toEqual([1, 1]);
    expect((await call('append'))[0]).toHaveProperty('value');
  });
});
