import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { deskServer } from '../interop/support/upstreams.js';
import { embed } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { call, rpc } from '../support/wire.js';
import { auth, guarded, metric, session, tokenOf } from './support.js';

const MINUTE = 60_000;
const people = auth({ ana: {}, ben: {} });
const status = async (url, options) => (await rpc(url, 'ping', {}, options)).status;

function heapUsed() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed;
}

test("a session is its own caller's alone, and is 404 once it is deleted or idle", async () => {
  const clock = manualClock();
  const { url } = await guarded({ auth: people, sessions: { idle: '2min' } }, { clock });
  const open = () => session(url, { token: tokenOf('ana') });
  const [deleted, idle, used] = [await open(), await open(), await open()];
  expect(await status(url, { ...used, token: tokenOf('ben') })).toBe(404);
  await fetch(url, { method: 'DELETE', headers: { ...deleted.headers, authorization: `Bearer ${deleted.token}` } });
  expect(await status(url, deleted)).toBe(404);
  for (let minute = 0; minute < 3; minute++) {
    await clock.advance(MINUTE);
    expect(await status(url, used)).toBe(200);
  }
  expect(await status(url, idle)).toBe(404);
});

test('`sessions.max` drops the session that was used longest ago', async () => {
  const clock = manualClock();
  const { url } = await guarded({ sessions: { max: 2 } }, { clock });
  const [first, second] = [await session(url), await session(url)];
  await clock.advance(1000);
  await status(url, first);
  await session(url);
  expect([await status(url, first), await status(url, second)]).toEqual([200, 404]);
});

test('another instance takes over a session, for the same caller only', async () => {
  const [one, other] = [await guarded({ auth: people }), await guarded({ auth: people })];
  const options = await session(one.url, { token: tokenOf('ana') });
  expect(await status(other.url, { ...options, token: tokenOf('ben') })).toBe(404);
  expect((await call(other.url, 'append', {}, options)).status).toBe(200);
  expect(other.rows()).toHaveLength(1);
});

test("a parked call's state works only for its own caller and arguments, and expires", async () => {
  const clock = manualClock();
  const { server, rows } = await deskServer('http', 'legacy');
  const config = { servers: { desk: server }, auth: people, sessions: { idle: '2min' }, defaults: { kind: 'read' } };
  const { url } = await embed(config, { clock });
  const order = (name, who, { requestState, inputRequests = {} } = {}) => {
    const answer = { action: 'accept', content: { answer: name } };
    const inputResponses = requestState && Object.fromEntries(Object.keys(inputRequests).map((id) => [id, answer]));
    const params = { name: 'order', arguments: { who }, requestState, inputResponses };
    return rpc(url, 'tools/call', params, { token: tokenOf(name), capabilities: { elicitation: {} } });
  };
  const { result: first } = await order('ana', 'a');
  expect((await order('ben', 'a', first)).envelope.code).toBe('INVALID_INPUT');
  expect((await order('ana', 'b', first)).envelope.code).toBe('INVALID_INPUT');
  const { result: second } = await order('ana', 'a', first);
  expect(second.resultType).toBe('input_required');
  await clock.advance(3 * MINUTE);
  expect((await order('ana', 'a', second)).envelope.code).toBe('INVALID_INPUT');
  expect(rows()).toEqual([]);
});

test('1,000 abandoned sessions and parked calls leave no memory, timer or connection behind', async () => {
  const clock = manualClock();
  const { server } = await deskServer('http', 'legacy');
  const config = {
    servers: { desk: { ...server, idle: '1min' } },
    auth: people,
    admin: { token: tokenOf('admin') },
    sessions: { idle: '1min' },
    defaults: { rateLimit: 'off' },
    tools: { order: { kind: 'read' } },
    audit: { retention: '1min' },
  };
  const { url } = await embed(config, { clock });
  const gauges = () =>
    Promise.all(
      ['sessions', 'calls_parked', 'calls_in_flight', 'upstream_instances'].map((name) =>
        metric(url, `belay_${name}`, tokenOf('admin')),
      ),
    );
  const options = { token: tokenOf('ana'), capabilities: { elicitation: {} } };
  // Each call holds 20 KB, so that a leak of them would stand far above the heap's noise.
  const abandon = (_, index) =>
    Promise.all([session(url, options), call(url, 'order', { who: `${index}`.padEnd(20_000) }, options)]);
  async function abandonAndWait(count) {
    for (let done = 0; done < count; done += 50) await Promise.all(Array.from({ length: 50 }, abandon));
    expect((await gauges()).slice(0, 2)).toEqual([count, count]);
    const held = heapUsed();
    await expect.poll(() => clock.advance(MINUTE).then(gauges)).toEqual(idle);
    await clock.advance(2 * MINUTE);
    return { held, heap: heapUsed(), timers: clock.timers };
  }

  const idle = await gauges();
  // The first round leaves several megabytes of compiled code on the heap.
  const before = await abandonAndWait(1000);
  const after = await abandonAndWait(1000);
  expect(after.timers).toBe(before.timers);
  expect(after.held - before.heap).toBeGreaterThan(20e6);
  await expect.poll(() => heapUsed() - before.heap).toBeLessThan(4e6);
});

test('the children of callers who abandoned their parked calls are stopped', async () => {
  const clock = manualClock();
  const { server } = await deskServer('stdio', 'legacy');
  const admin = tokenOf('admin');
  const config = { servers: { desk: server }, auth: people, admin: { token: admin } };
  const { url } = await embed(config, { clock });
  const children = () => metric(url, 'belay_upstream_instances', admin);
  const before = await children();
  for (const name of ['ana', 'ben']) {
    const { result } = await call(
      url,
      'order',
      { who: name },
      { token: tokenOf(name), capabilities: { elicitation: {} } },
    );
    expect(result.resultType).toBe('input_required');
  }
  expect(await children()).toBeGreaterThan(before);
  await expect.poll(() => clock.advance(10 * MINUTE).then(children)).toBeLessThanOrEqual(before);
  expect(await metric(url, 'belay_calls_parked', admin)).toBe(0);
});
