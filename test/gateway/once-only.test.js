import { describe, expect, test } from 'vitest';
import { belay, configFile, serve } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { call } from '../support/wire.js';
import { auth, guarded, ledger, metric, notify, post, received, session, tokenOf } from './support.js';

/** Sends a write and hangs up once the upstream has it. */
async function loseReply(url, rows, tool, args, options) {
  const before = rows().length;
  const hangUp = new AbortController();
  const sent = call(url, tool, args, { ...options, signal: hangUp.signal });
  await expect.poll(rows).toHaveLength(before + 1);
  hangUp.abort();
  await expect(sent).rejects.toThrow();
  // The close has arrived once a later request has been answered.
  await fetch(new URL('/healthz', url));
}

describe.each([
  ['stdio', 'legacy'],
  ['stdio', 'modern'],
  ['http', 'legacy'],
  ['http', 'modern'],
])('a real gateway before a %s upstream of the %s era', (transport, era) => {
  async function start(config) {
    const upstream = await ledger(transport, { era });
    const file = configFile({ servers: { ledger: upstream.server }, drain: '1s', ...config });
    return { upstream, rows: upstream.rows, file, ...(await serve(['-c', file])) };
  }

  test('a write takes effect once when its reply is lost, when 20 copies come at once and when it outlives its timeout', async () => {
    const { url, rows } = await start({ tools: { put: { timeout: '300ms' } } });
    const slow = { delayMs: 1500 };
    await loseReply(url, rows, 'append', slow, { key: 'lost' });
    const retried = await call(url, 'append', slow, { key: 'lost', era: 'legacy' });
    expect([retried.replayed, received(retried).params.arguments]).toEqual([true, slow]);
    expect(retried.result.resultType).toBeUndefined();
    expect(rows()).toHaveLength(1);

    await loseReply(url, rows, 'append', slow, { era: 'legacy' });
    const keyless = await call(url, 'append', slow, { era: 'legacy' });
    expect([keyless.replayed, keyless.result.content.at(-1).text]).toEqual([
      true,
      expect.stringMatching(/not run again/),
    ]);
    expect(rows()).toHaveLength(2);

    const copies = await Promise.all(
      Array.from({ length: 20 }, () => call(url, 'append', { delayMs: 100 }, { key: 'many' })),
    );
    expect(new Set(copies.map(({ result }) => result.structuredContent.run)).size).toBe(1);
    expect(copies.filter(({ replayed }) => !replayed)).toHaveLength(1);
    expect(rows()).toHaveLength(3);

    const late = () => call(url, 'put', slow, { key: 'late' });
    await expect
      .poll(async () => (await late()).envelope)
      .toMatchObject({ code: 'TIMEOUT', effect: 'unknown', retryable: true });
    await expect.poll(async () => (await late()).result.structuredContent?.run).toBeDefined();
    expect(rows()).toHaveLength(4);
  });

  test('a write that the upstream dies under is unknown until an operator resolves it', async () => {
    const { url, rows, file, upstream } = await start();
    const fatal = () => call(url, 'append', { after: 'exit' }, { key: 'fatal' });
    const unknown = { code: 'OUTCOME_UNKNOWN', effect: 'unknown', retryable: false };
    const { envelope } = await fatal();
    expect(envelope).toMatchObject(unknown);
    await upstream.start?.();
    expect((await fatal()).envelope).toMatchObject(unknown);
    expect((await call(url, 'append')).envelope).toBeUndefined();
    expect(rows()).toHaveLength(2);
    expect((await belay(['writes', 'list', '-c', file])).stdout).toContain(envelope.requestId);
  });

  test('after SIGKILL, a running write is unknown and a finished one replays', async () => {
    const { url, rows, file, stop } = await start();
    const finished = await call(url, 'append', { value: 1 }, { key: 'finished' });
    const running = Promise.allSettled(
      [{ key: 'running' }, {}].map((options) => call(url, 'append', { after: 'hang' }, options)),
    );
    await expect.poll(rows).toHaveLength(3);
    await stop('SIGKILL');
    await running;

    const again = await serve(['-c', file]);
    const replay = await call(again.url, 'append', { value: 1 }, { key: 'finished' });
    expect([replay.replayed, replay.result.structuredContent]).toEqual([true, finished.result.structuredContent]);
    const retries = await Promise.all(
      [{ key: 'running' }, {}].map((options) => call(again.url, 'append', { after: 'hang' }, options)),
    );
    expect(retries.map(({ envelope }) => envelope.code)).toEqual(['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN']);
    expect(rows()).toHaveLength(3);
  });
});

test('identical keyless writes that were answered all run', async () => {
  const { url, rows } = await guarded();
  for (const value of ['A', 'B', 'A', 'A']) await call(url, 'append', { value });
  await Promise.all(Array.from({ length: 10 }, () => call(url, 'append', { value: 'A', delayMs: 50 })));
  expect(rows()).toHaveLength(14);
});

test('a key is scoped to its caller and its tool', async () => {
  const people = {
    ana: { org: 'acme' },
    ana2: { subject: 'ana', org: 'acme' },
    other: { subject: 'ana', org: 'other' },
    bo: { org: 'acme' },
  };
  const { url, rows } = await guarded({ auth: auth(people) }, { isolation: 'shared' });
  const replays = [];
  for (const [who, tool] of [
    ['ana', 'append'],
    ['bo', 'append'],
    ['other', 'append'],
    ['ana', 'put'],
    ['ana2', 'append'],
  ]) {
    replays.push((await call(url, tool, {}, { key: 'k', token: tokenOf(who) })).replayed);
  }
  expect(replays).toEqual([false, false, false, false, true]);
  expect(rows()).toHaveLength(4);

  const keyFor = async (who) =>
    received(await call(url, 'append_keyed', { idempotency_key: 'k' }, { token: tokenOf(who) })).params.arguments
      .idempotency_key;
  expect(
    new Set(['k', await keyFor('ana'), await keyFor('bo')]).size,
    'an upstream gets a hash of key and caller',
  ).toBe(3);
});

test('the last digit of a 64-bit number matters, and the order of members does not', async () => {
  const { url, rows } = await guarded();
  const send = (args) =>
    post(
      url,
      `{"jsonrpc":"2.0","id":9007199254740995,"method":"tools/call","params":{"name":"append","arguments":{${args},"idempotency_key":"k"}}}`,
    );
  expect((await send('"a":9007199254740993,"b":1')).text).toContain('"id":9007199254740995');
  expect((await send('"b":1,"a":9007199254740993')).replayed).toBe(true);
  expect((await send('"a":9007199254740992,"b":1')).envelope.code).toBe('IDEMPOTENCY_CONFLICT');
  expect(rows()).toEqual([expect.stringContaining('"a":9007199254740993')]);
});

test('a key may come in _meta, a header or an argument, but not as two different ones', async () => {
  const { url, rows } = await guarded();
  await call(url, 'append', {}, { key: 'k' });
  expect((await call(url, 'append', {}, { headers: { 'idempotency-key': 'k' } })).replayed).toBe(true);
  expect((await call(url, 'append', { idempotency_key: 'k' }, { key: '' })).replayed).toBe(true);
  for (const idempotency_key of ['other', 5])
    expect((await call(url, 'append', { idempotency_key }, { key: 'k' })).envelope.code).toBe('INVALID_INPUT');
  expect((await call(url, 'append', {}, { key: 'k'.repeat(256) })).envelope.code).toBe('INVALID_INPUT');
  expect(rows()).toHaveLength(1);
  for (const _ of [1, 2]) {
    await call(url, 'append', { idempotency_key: null });
    expect((await call(url, 'echo', {}, { key: 'k' })).replayed).toBe(false);
  }
  expect(rows()).toHaveLength(3);
});

test.for([
  ['isError', {}, 1, 'unknown'],
  ['rpcError', {}, 1, 'unknown'],
  ['isError', { replayFailures: false }, 2, 'unknown'],
  ['exit', { onUnknown: 'rerun' }, 2, 'unknown'],
  ['invalidParams', {}, 0, 'none'],
])('a keyed write that ends in %s under %o leaves %i rows when sent twice', async ([after, append, count, effect]) => {
  const { url, rows } = await guarded({ tools: { append } });
  const first = await call(url, 'append', { after }, { key: 'k' });
  const second = await call(url, 'append', { after }, { key: 'k' });
  expect(first.envelope).toMatchObject({ effect, retryable: false });
  expect([second.envelope.code, second.replayed]).toEqual([first.envelope.code, count === 1]);
  expect(rows()).toHaveLength(count);
  if (after === 'isError') expect(second.result.content[0].text).toBe('missing_scope');
  if (after === 'rpcError')
    expect(second.body.error).toMatchObject({ message: 'Custom fault', data: { hint: 'kept' } });
});

test("an upstream's own error code reaches a legacy caller", async () => {
  const { url } = await guarded();
  expect((await call(url, 'echo', { after: 'rpcError' }, { era: 'legacy' })).body.error).toMatchObject({
    code: -32063,
    data: { hint: 'kept' },
  });
});

test('keys last for `replay`, derived ones for 10 minutes, and `off` ignores them', async () => {
  const clock = manualClock();
  const tools = { append: { replay: '1h' }, put: { idempotency: 'derive' }, append_strict: { idempotency: 'off' } };
  const { url } = await guarded({ tools }, { clock });
  const replays = async () => [
    (await call(url, 'append', {}, { key: 'k' })).replayed,
    (await call(url, 'put', {})).replayed,
    (await call(url, 'append_strict', { n: 1 }, { key: 'k' })).replayed,
  ];
  expect(await replays()).toEqual([false, false, false]);
  await clock.advance(9 * 60_000);
  expect(await replays()).toEqual([true, true, false]);
  await clock.advance(2 * 60_000);
  expect(await replays()).toEqual([true, false, false]);
  await clock.advance(50 * 60_000);
  expect((await replays())[0]).toBe(false);
});

test('a copy waits until its own deadline, and the write is unknown once its grace is over', async () => {
  const clock = manualClock();
  const { url, rows, cancels } = await guarded({ defaults: { timeout: '10s', grace: '30s' } }, { clock });
  const send = () => call(url, 'append', { after: 'hang' }, { key: 'k' });
  for (const expected of [
    { code: 'TIMEOUT', details: { layer: 'belay', timeoutMs: 10_000 } },
    { code: 'IN_PROGRESS' },
  ]) {
    const answer = send();
    await expect.poll(() => metric(url, 'belay_calls_in_flight')).toBe(1);
    await expect.poll(rows).toHaveLength(1);
    await clock.advance(10_000);
    expect((await answer).envelope).toMatchObject({ ...expected, retryable: true });
  }
  expect(cancels()).toEqual([]);
  await clock.advance(20_000);
  await expect.poll(cancels).toHaveLength(1);
  expect((await send()).envelope.code).toBe('OUTCOME_UNKNOWN');
  expect(rows()).toHaveLength(1);
});

describe('without a key', () => {
  const hang = { after: 'hang' };
  const slow = { delayMs: 500 };

  test('a cancelled write holds back one identical call, and the next one runs', async () => {
    const { url, rows, cancels } = await guarded();
    await loseReply(url, rows, 'append', slow);
    await expect.poll(cancels).toHaveLength(1);
    const held = await call(url, 'append', slow);
    expect([held.envelope.code, held.result.content[0].text]).toEqual([
      'OUTCOME_UNKNOWN',
      expect.stringMatching(/Calling again/),
    ]);
    expect(rows()).toHaveLength(1);
    expect((await call(url, 'append', slow)).envelope).toBeUndefined();
    expect(rows()).toHaveLength(2);
  });

  test('a mark is cleared by another write and by time, and an idempotent tool leaves none', async () => {
    const clock = manualClock();
    const { url, rows, cancels } = await guarded({}, { clock });
    const clearers = [
      ['append', () => call(url, 'append', { value: 'B' })],
      ['append', () => clock.advance(601_000)],
      ['put', () => {}],
    ];
    for (const [index, [tool, clear]] of clearers.entries()) {
      await loseReply(url, rows, tool, slow);
      await expect.poll(cancels).toHaveLength(index + 1);
      await clear();
      const { envelope, replayed } = await call(url, tool, slow);
      expect([envelope, replayed]).toEqual([undefined, false]);
    }
  });

  test("a legacy cancel reaches the tool, but only detaches a keyed write's caller", async () => {
    const { url, rows, cancels } = await guarded();
    const options = await session(url);
    for (const [index, key] of ['k', undefined].entries()) {
      const sent = call(url, 'append', hang, { ...options, id: 101, key });
      await expect.poll(rows).toHaveLength(index + 1);
      await notify(url, 'notifications/cancelled', { requestId: 101 }, options);
      expect((await sent).messages).toEqual([]);
    }
    await expect
      .poll(() => cancels().map((line) => JSON.parse(line).params.requestId))
      .toEqual([JSON.parse(rows()[1]).id]);
  });
});
