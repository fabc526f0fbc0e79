// An upstream's own failures, as the gateway reads them and each dialect passes them on.
import { expect, test } from 'vitest';
import { decodeFailure } from '../../dist/dialects/decode.js';
import { embed } from '../support/belay.js';
import { repo } from '../support/scratch.js';
import { call } from '../support/wire.js';

const limited = JSON.stringify({
  object: 'error',
  status: 429,
  code: 'rate_limited',
  message: 'Try again in 3 seconds.',
});

async function gateway(config, settings) {
  const echo = { command: process.execPath, args: [repo('test/dialects/echo-server.js')], ...settings };
  const { url } = await embed({ ...config, servers: { echo } });
  return (tool, text, more) => call(url, tool, { content: [{ type: 'text', text }], ...more });
}

const decoded = ({ status, headers, text }) => decodeFailure({ status, headers, body: text });

test("by default, an API's error body without isError stays a success", async () => {
  const answer = await (await gateway())('read', limited);
  expect(answer.result.content[0].text).toBe(limited);
  expect(decoded(answer)).toBeUndefined();
});

test('failureWhen turns such a body into a typed error, and keeps its text', async () => {
  const answerWith = await gateway({}, { failureWhen: { object: 'error' } });
  const { result, envelope } = await answerWith('read', limited);
  expect(result).toMatchObject({ isError: true, content: [{ text: limited }] });
  expect(envelope).toMatchObject({ code: 'RATE_LIMITED', retryable: true, retryAfterMs: 3000, effect: 'none' });
  expect((await answerWith('write', limited)).envelope).toMatchObject({ retryable: false, effect: 'unknown' });
  const missing = JSON.stringify({ object: 'error', status: 404, code: 'object_not_found' });
  expect((await answerWith('read', missing)).envelope.code).toBe('NOT_FOUND');
});

test('under failureWhen, a log or a page that merely holds error JSON stays a success', async () => {
  const answerWith = await gateway({}, { failureWhen: { object: 'error' } });
  for (const text of [
    `09:14 ${limited}`,
    `${limited}\n${limited}`,
    `[${limited}]`,
    `{"object":"page","body":${limited}}`,
  ]) {
    const answer = await answerWith('read', text);
    expect(answer.result.content[0].text).toBe(text);
    expect(decoded(answer)).toBeUndefined();
  }
});

test.for(['belay', 'autociso', 'aeris', 'revspire'])(
  "%s passes on an upstream's failure, never as the caller's 401 or a write to repeat",
  async (dialect) => {
    const answerWith = await gateway({ dialect });
    const failing = (tool, text) => answerWith(tool, text, { isError: true });
    expect(decoded(await failing('read', 'The index is unavailable'))).toMatchObject({
      code: 'UPSTREAM_UNAVAILABLE',
      message: 'The index is unavailable',
      retryable: true,
    });
    expect(decoded(await failing('write', limited))).toMatchObject({
      code: 'RATE_LIMITED',
      retryable: false,
      effect: 'unknown',
    });
    const refused = await failing('read', 'HTTP 401');
    expect(refused.status).not.toBe(401);
    expect(decoded(refused).code).toBe('CONNECTION_EXPIRED');
  },
);

test("a replayed failure in a vendor's body says so in a header", async () => {
  const answerWith = await gateway({ dialect: 'revspire' });
  const send = () => answerWith('write', 'No', { isError: true, idempotency_key: 'k' });
  expect((await send()).headers['belay-replayed']).toBeUndefined();
  expect((await send()).headers['belay-replayed']).toBe('true');
});
