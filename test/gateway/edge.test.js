import { request as httpRequest } from 'node:http';
import { expect, test } from 'vitest';
import { call, request, rpc } from '../support/wire.js';
import { guarded, metric, post, received, session } from './support.js';

const append = (value, id = 1) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name: 'append', arguments: { value } },
});

/** A write with headers that `fetch` will not send, and a body of no stated length. */
const raw = (url, headers, body = JSON.stringify(append(1))) =>
  new Promise((resolve, reject) => {
    const options = request('tools/call', {}, { era: 'legacy', headers });
    const sent = httpRequest(url, { ...options, agent: false }, (response) => resolve(response.resume()));
    sent.on('error', reject).write(body);
    sent.end();
  });

test('a foreign Origin or Host is refused before any write, unless it is listed', async () => {
  const foreign = [{ origin: 'https://app.example' }, { host: 'app.example' }];
  const closed = await guarded();
  for (const headers of [...foreign, { origin: 'null' }, { origin: 'http://localhost:1' }])
    expect((await raw(closed.url, headers)).statusCode, JSON.stringify(headers)).toBe(403);
  expect(closed.rows()).toEqual([]);
  expect((await raw(closed.url, { origin: new URL(closed.url).origin })).statusCode).toBe(200);

  const open = await guarded({ allowedOrigins: ['https://app.example'], allowedHosts: ['app.example'] });
  for (const headers of foreign) expect((await raw(open.url, headers)).statusCode).toBe(200);
  expect(open.rows()).toHaveLength(2);
  const preflight = await fetch(open.url, {
    method: 'OPTIONS',
    headers: { origin: 'https://app.example', 'access-control-request-headers': 'authorization' },
  });
  expect(Object.fromEntries(preflight.headers)).toMatchObject({
    'access-control-allow-origin': 'https://app.example',
    'access-control-allow-headers': 'authorization',
  });
});

test('`publicUrl` is the base of docsUrl', async () => {
  const { url } = await guarded({ publicUrl: 'https://mcp.example' });
  expect((await call(url, 'nothing')).envelope.docsUrl).toBe('https://mcp.example/docs/errors/tool-not-found');
});

test('a broken or deeply nested body gets a 4xx, and reaches no tool', async () => {
  const { url, rows } = await guarded();
  const whole = JSON.stringify(append('@'));
  const nested = (depth) => whole.replace('"@"', '['.repeat(depth) + ']'.repeat(depth));
  for (const [body, code] of [
    ['', -32700],
    [whole.slice(0, -1), -32700],
    [Buffer.from(whole.replace('@', 'é'), 'latin1'), -32700],
    [nested(126), -32600],
    [nested(3_000_000), -32600],
    ['null', -32600],
    ['[]', -32600],
    [JSON.stringify({ ...append(1), id: {} }), -32600],
    [JSON.stringify(Array(101).fill(append(1))), -32600],
  ]) {
    const { status, body: answer } = await post(url, body);
    expect([status, answer.error.code], `${body}`.slice(0, 120)).toEqual([400, code]);
  }
  for (const headers of [{ 'content-type': 'text/plain' }, { 'content-encoding': 'gzip' }])
    expect((await raw(url, headers)).statusCode).toBe(415);
  expect(rows()).toEqual([]);

  for (const body of [nested(125), `\uFEFF${whole}`]) expect((await post(url, body)).result.isError).toBeUndefined();
  expect(rows()).toHaveLength(2);
});

test('`maxRequest` refuses a larger body, whether or not it states its length', async () => {
  const { url, rows } = await guarded({ maxRequest: '1KiB' });
  const large = JSON.stringify(append('x'.repeat(2000)));
  expect(await post(url, large)).toMatchObject({ status: 413, envelope: { code: 'REQUEST_TOO_LARGE' } });
  expect((await raw(url, {}, large)).statusCode).toBe(413);
  expect(rows()).toEqual([]);
  expect((await raw(url, {})).statusCode).toBe(200);
});

test('`maxCalls` refuses what does not fit, with a wait', async () => {
  const { url, rows } = await guarded({ maxCalls: 2 });
  const leave = new AbortController();
  const held = [1, 2].map(() => call(url, 'echo', { after: 'hang' }, { signal: leave.signal }).catch(() => {}));
  await expect.poll(() => metric(url, 'belay_calls_in_flight')).toBe(2);
  const { envelope } = await call(url, 'append');
  expect(envelope).toMatchObject({ code: 'OVERLOADED', effect: 'none', retryable: true, retryAfterMs: 1000 });
  expect(rows()).toEqual([]);
  leave.abort();
  await Promise.all(held);
  await expect.poll(() => metric(url, 'belay_calls_in_flight')).toBe(0);
  expect((await call(url, 'append')).envelope).toBeUndefined();
});

test('each call of a batch is counted against the limits', async () => {
  const { url, rows } = await guarded({ defaults: { rateLimit: '2/min' } });
  const { body } = await post(url, JSON.stringify([1, 2, 3].map((id) => append(id, id))));
  expect(Object.fromEntries(body.map(({ id, result }) => [id, result._meta?.['belay/error'].code]))).toEqual({
    1: undefined,
    2: undefined,
    3: 'RATE_LIMITED',
  });
  expect(rows()).toHaveLength(2);
});

test('a header that disagrees with the body is refused, and so is an unknown version', async () => {
  const { url, rows } = await guarded();
  for (const headers of [{ 'mcp-name': 'echo' }, { 'mcp-method': 'tools/list' }])
    expect(await call(url, 'append', {}, { headers })).toMatchObject({
      status: 400,
      body: { error: { code: -32020 } },
    });
  const unknown = await call(url, 'append', {}, { era: 'legacy', headers: { 'mcp-protocol-version': '1999-01-01' } });
  expect(unknown).toMatchObject({ status: 400, body: { error: { data: { requested: '1999-01-01' } } } });
  expect(rows()).toEqual([]);
});

test('the ids 1 and "1" stay distinct within a session', async () => {
  const { url, cancels } = await guarded();
  const options = await session(url);
  const [number, text] = [1, '1'].map((id) =>
    call(url, 'echo', { value: typeof id, delayMs: 1500 }, { ...options, id }),
  );
  await expect.poll(() => metric(url, 'belay_calls_in_flight')).toBe(2);
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  await post(url, JSON.stringify(cancel), options);
  expect((await number).result).toBeUndefined();
  expect((await text).body.id).toBe('1');
  expect(received(await text).params.arguments.value).toBe('string');
  expect(cancels()).toHaveLength(1);
  expect((await rpc(url, 'ping', {}, options)).result).toEqual({});
});
