import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { belay, serve } from '../support/belay.js';
import { program } from '../support/programs.js';
import { call } from '../support/wire.js';
import { eventually, gateway, standalone } from './support.js';

const promtool = program('promtool');

function check(input) {
  const { status, stdout, stderr } = spawnSync(promtool, ['check', 'metrics'], { input, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test.skipIf(!promtool)("a gateway's metrics count its real calls, and promtool accepts them", async () => {
  const { url, base } = await gateway({ tools: { echo: { rateLimit: '2/min' } } });
  const scrape = async () => (await fetch(`${base}/metrics`)).text();
  expect(check(await scrape())).toEqual({ status: 0, output: '' });

  for (let count = 0; count < 3; count++) await call(url, 'echo');
  for (let count = 0; count < 2; count++) await call(url, 'append', {}, { key: 'once' });
  await call(url, 'append', { after: 'isError' });
  await call(url, 'made_up');

  const text = await scrape();
  expect(check(text)).toEqual({ status: 0, output: '' });
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'belay_calls_total{server="ledger",tool="echo",outcome="OK"} 2',
      'belay_calls_total{server="ledger",tool="echo",outcome="RATE_LIMITED"} 1',
      'belay_calls_total{server="",tool="(unknown)",outcome="TOOL_NOT_FOUND"} 1',
      'belay_call_duration_seconds_count{server="ledger",tool="echo"} 2',
      'belay_replays_total{server="ledger",tool="append"} 1',
      'belay_unknown_effects_total{server="ledger",tool="append"} 1',
      'belay_upstream_up{server="ledger"} 1',
      'belay_store_up 1',
    ]),
  );
  expect(text).not.toMatch(/made_up|anonymous/);
});

test('a write that became unknown with no caller to tell is counted, across a restart, until it is resolved', async () => {
  const { url, file, stop } = await gateway({ tools: { append: { timeout: '1s', grace: '100ms' } } });
  const unknown = async (at) =>
    /^belay_unknown_writes (.*)/m.exec(await (await fetch(new URL('/metrics', at))).text())[1];
  expect(await unknown(url)).toBe('0');
  const { envelope } = await call(url, 'append', { after: 'hang' }, { key: 'once' });
  expect(envelope.code).toBe('TIMEOUT');
  await eventually(async () => expect(await unknown(url)).toBe('1'));

  await stop();
  const restarted = await serve(['-c', file]);
  expect(await unknown(restarted.url)).toBe('1');
  await belay(['writes', 'resolve', envelope.requestId, '--effect', 'none', '-c', file]);
  expect(await unknown(restarted.url)).toBe('0');
});

test.skipIf(!promtool)('a name stays inside its label', async () => {
  const name = 'a"} 1\nforged 2\\\r é';
  const { observe, metrics } = await standalone([{ name, state: 'down', breaker: 'open', instances: 0, restarts: 2 }]);
  observe({ tool: name, server: name });
  observe({ tool: 'half \ud83d' });
  const text = await metrics();
  expect(check(text)).toEqual({ status: 0, output: '' });
  expect(text).not.toMatch(/^forged/m);
});

test('made-up tools, codes and callers add no series, and tools stop at 1,000', async () => {
  const { observe, metrics } = await standalone();
  const series = async () => (await metrics()).match(/^belay_calls_total.*/gm);
  for (let index = 0; index < 3000; index++) {
    observe({ tool: `made_up_${index}`, kind: undefined, outcome: 'TOOL_NOT_FOUND' });
    observe({ outcome: `CODE_${index}`, subject: `user-${index}` });
  }
  expect(await series()).toEqual([
    'belay_calls_total{server="",tool="(unknown)",outcome="TOOL_NOT_FOUND"} 3000',
    'belay_calls_total{server="crm",tool="search",outcome="OTHER"} 3000',
  ]);

  for (let index = 0; index < 3000; index++) observe({ tool: `listed_${index}` });
  expect(await series()).toHaveLength(1001);
  expect(await series()).toContain('belay_calls_total{server="",tool="(other)",outcome="OK"} 2002');
});

test('a duration on a bound counts in that bucket', async () => {
  const { observe, metrics } = await standalone();
  for (const durationMs of [100, 101, 400_000]) observe({ durationMs });
  const text = await metrics();
  const bucket = (le) => Number(text.split(`le="${le}"} `)[1].split('\n')[0]);
  expect(['0.05', '0.1', '0.25', '300', '+Inf'].map(bucket)).toEqual([0, 1, 2, 2, 3]);
  expect(text).toContain('belay_call_duration_seconds_sum{server="crm",tool="search"} 400.201\n');
});
