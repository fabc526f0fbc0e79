import { once } from 'node:events';
import { createServer } from 'node:net';
import { Agent } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BelayClient, connect, resultValue } from '../../dist/client/index.js';
import { manualClock } from '../support/manual-clock.js';
import { clientOf, failureOf, scenarios } from './support.js';

const start = await scenarios();
const calling = (...steps) => ({ steps: { 'tools/call': steps } });
const sent = (requests, count = 1) => expect.poll(() => requests('tools/call')).toHaveLength(count);

describe.each(['modern', 'legacy'])('%s', (era) => {
  test('long integers stay exact both ways, and long fractions stay numbers', async () => {
    const args = { id: 9007199254740993n, ids: [-9007199254740993n], safe: 2 ** 53 - 1, third: 1 / 3 };
    const client = clientOf(start({ era }).url);
    expect(resultValue(await client.call('read', args)).params.arguments).toEqual(args);
    expect(resultValue(await client.call('read', { third: 1 / 3 })).params.arguments).toEqual({ third: 1 / 3 });
  });

  test('a 12 MB result with characters split across chunks arrives intact', async () => {
    const { content } = await clientOf(start({ era, ...calling({ bytes: 12e6 }) }).url).call('read');
    expect(content[0].text === 'é€😀x'.repeat(12e5)).toBe(true);
  });

  test("a JSON-RPC error's code, message and data reach the caller", async () => {
    const error = { code: -32063, message: 'Custom fault', data: { hint: 'kept' } };
    const thrown = await failureOf(clientOf(start({ era, ...calling({ error }) }).url).call('write'));
    expect(thrown).toMatchObject({ name: 'ToolError', message: 'Custom fault', cause: error });
  });

  test('an abort reaches the server as its era prescribes, and no retry follows', async () => {
    const { url, requests } = start({ era, ...calling('stall') });
    const stop = new AbortController();
    const failure = failureOf(clientOf(url).call('read', {}, { signal: stop.signal }));
    await sent(requests);
    stop.abort();
    expect((await failure).name).toBe('AbortError');
    await expect.poll(() => requests('tools/call')[0].closed).toBe(true);
    await expect.poll(() => requests('notifications/cancelled')).toHaveLength(era === 'legacy' ? 1 : 0);
    expect(requests('tools/call')).toHaveLength(1);
  });

  test('close fails a write that is under way as unknown, and later calls as none', async () => {
    const { url, requests } = start({ era, ...calling('stall') });
    const client = clientOf(url);
    const failure = failureOf(client.call('durable'));
    await sent(requests);
    await client.close();
    expect(await failure).toMatchObject({ effect: 'unknown', retryable: false });
    expect(await failureOf(client.call('durable'))).toMatchObject({ effect: 'none', retryable: false });
    expect(requests('DELETE')).toHaveLength(era === 'legacy' ? 1 : 0);
  });
});

test('after a restart, ten writes at once share one new session and each runs once', async () => {
  const { url, requests, restart } = start({ era: 'legacy' });
  const client = clientOf(url);
  await client.connect();
  restart();
  await Promise.all(Array.from({ length: 10 }, (_, n) => client.call('write', { n })));
  expect(requests('initialize').map(({ headers }) => headers['mcp-session-id'])).toEqual([undefined, undefined]);
  expect(requests('tools/call')).toHaveLength(20);
});

test('an unprotected write is sent again when its connection was refused', async () => {
  const { url, requests } = start();
  const unused = createServer().listen(0, '127.0.0.1');
  await once(unused, 'listening');
  const origin = `http://127.0.0.1:${unused.address().port}`;
  unused.close();
  let refusals = 0;
  const dispatcher = new Agent().compose(
    (dispatch) => (request, handler) => dispatch(refusals-- > 0 ? { ...request, origin } : request, handler),
  );
  onTestFinished(() => dispatcher.close());
  const retries = [];
  const client = clientOf(url, { dispatcher, onRetry: (event) => retries.push(event) });
  await client.connect();
  refusals = 1;
  await client.call('write');
  expect(retries).toMatchObject([{ tool: 'write', attempt: 1, error: { name: 'TransportError', effect: 'none' } }]);
  expect(requests('tools/call')).toHaveLength(1);
});

describe('time', () => {
  test("an attempt lasts for the tool's advertised limit and a margin, with no hidden 60 s", async () => {
    const { url, requests } = start(calling('stall'));
    const clock = manualClock();
    let error;
    failureOf(clientOf(url, { clock }).call('slow')).then((thrown) => (error = thrown));
    await sent(requests);
    await clock.advance(124_999);
    expect(error).toBeUndefined();
    await clock.advance(1);
    await expect.poll(() => error).toMatchObject({ code: 'TIMEOUT', details: { layer: 'client', timeoutMs: 125_000 } });
  });

  test.each([
    [undefined, undefined],
    [150_000, 'TIMEOUT'],
  ])('progress restarts the timeout, up to a maxTimeoutMs of %s', async (maxTimeoutMs, code) => {
    const clock = manualClock();
    const client = clientOf(start(calling({ progress: 4, everyMs: 50 })).url, { clock });
    const onProgress = () => clock.advance(50_000);
    const outcome = await client
      .call('write', {}, { timeoutMs: 60_000, maxTimeoutMs, onProgress })
      .catch((error) => error);
    expect(outcome.code).toBe(code);
  });

  test('connectTimeoutMs bounds a silent handshake', async () => {
    const { url } = start({ steps: { 'server/discover': ['stall'] } });
    const error = await failureOf(connect(url, { connectTimeoutMs: 50, maxAttempts: 1 }));
    expect(error).toMatchObject({ code: 'TIMEOUT', effect: 'none', details: { timeoutMs: 50 } });
  });

  test('pauses double from retryDelayMs, with jitter', async () => {
    for (const [random, expected] of [
      [0, [4, 8, 16]],
      [1, [8, 16, 32]],
    ]) {
      const waits = [];
      const onRetry = ({ waitMs }) => waits.push(waitMs);
      const options = { retryDelayMs: 8, maxAttempts: 4, random: () => random, onRetry };
      await failureOf(clientOf(start(calling({ status: 503 })).url, options).call('read'));
      expect(waits).toEqual(expected);
    }
  });

  test('the tool list is asked for again after five minutes', async () => {
    const { url, requests } = start();
    const clock = manualClock();
    const client = clientOf(url, { clock });
    for (const [ms, lists] of [
      [0, 1],
      [299_000, 1],
      [1_000, 2],
    ]) {
      await clock.advance(ms);
      await client.call('read');
      expect(requests('tools/list')).toHaveLength(lists);
    }
  });
});

describe('requests', () => {
  test('a token function, headers, meta and marked arguments all reach the server', async () => {
    const { url, requests } = start();
    let turn = 0;
    const client = clientOf(url, { token: async () => `t${++turn}\n`, headers: { 'X-Team': 'blue' } });
    await client.call('read', { region: 'é\r\nX-Team: red' }, { meta: { 'acme/trace': 1 } });
    const [{ headers, params }] = requests('tools/call');
    expect(headers).toMatchObject({
      authorization: 'Bearer t3',
      'x-team': 'blue',
      'mcp-name': 'read',
      'mcp-param-region': `=?base64?${Buffer.from('é\r\nX-Team: red').toString('base64')}?=`,
    });
    expect(params._meta['acme/trace']).toBe(1);
  });

  test('a redirect is followed within its origin, and the token never leaves that', async () => {
    const moved = start();
    const redirect = (location) =>
      start({ steps: { 'server/discover': [{ status: 307, headers: { location } }] } }).url;
    await clientOf(redirect(moved.url), { token: 'secret' }).call('read');
    expect(moved.requests('tools/call')).toHaveLength(1);

    const foreign = start();
    await clientOf(redirect(foreign.url.replace('127.0.0.1', 'localhost')), { token: 'secret' })
      .call('read')
      .catch(() => {});
    expect(foreign.seen).toEqual([]);
  });

  test('arguments that are not JSON, or hold a second key, are refused unsent', async () => {
    const { url, requests } = start();
    const client = clientOf(url);
    const circular = {};
    circular.self = circular;
    for (const args of [circular, { idempotency_key: 'b' }]) {
      const error = await failureOf(client.call('declares_key', args, { idempotencyKey: 'a' }));
      expect(error).toMatchObject({ code: 'INVALID_INPUT', effect: 'none' });
    }
    await expect(client.call('read', [1])).rejects.toThrow('must be an object');
    expect(requests('tools/call')).toEqual([]);
  });

  test.each([
    ['localhost:7420/mcp', {}, 'must start with http://'],
    [undefined, {}, 'must start with http://'],
    ['http://ana:secret@127.0.0.1/mcp', {}, 'not in the URL'],
    ['http://127.0.0.1/mcp', { timeoutMs: Number.NaN }, 'timeoutMs'],
    ['http://127.0.0.1/mcp', { maxAttempts: 0 }, 'maxAttempts'],
  ])('%s with %j is refused at once', (url, options, reason) => {
    expect(() => new BelayClient(url, options)).toThrow(reason);
  });
});
