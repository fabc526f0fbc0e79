// python/tests/test_decode.py holds the Python decoder to the same vectors.
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFailure, isSessionLoss } from '../../dist/dialects/decode.js';
import { isCode } from '../../dist/errors/codes.js';

const { vectors } = JSON.parse(readFileSync(new URL('decode-vectors.json', import.meta.url), 'utf8'));

const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

function answerOf({ status = 200, headers = {}, body, failure, result, error }) {
  const member = failure === undefined ? result : { content: [{ type: 'text', text: asText(failure) }], isError: true };
  return { status, headers, body: asText(body ?? { jsonrpc: '2.0', id: 1, result: member, error }) };
}

test.for(vectors)('$name', (vector) => {
  const error = decodeFailure(answerOf(vector));
  const fields = Object.keys(vector.expect ?? {}).map((field) => [field, error?.[field] ?? null]);
  expect(error ? Object.fromEntries(fields) : null).toEqual(vector.expect);
  expect(isSessionLoss(answerOf(vector))).toBe(vector.sessionLoss ?? false);
});

const FIELDS = ['error', 'code', 'status', 'message', 'details', 'detail', 'retryable', 'retryAfter', 'error_envelope'];
const WORDS = ['RATE_LIMITED', 'constructor', '__proto__', 'Session not found', 429, -32602, 1e308, -1];
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...WORDS),
    fc.jsonValue({ maxDepth: 1 }),
    fc.dictionary(fc.constantFrom(...FIELDS), tie('json')),
  ),
}));

test('a result without isError is a success, whatever it holds', async () => {
  await fc.assert(
    fc.property(json, (value) => {
      const result = { content: [{ type: 'text', text: asText(value) }], structuredContent: value };
      expect(decodeFailure(answerOf({ result }))).toBeUndefined();
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('any failure, however odd, becomes a well-formed error', async () => {
  const anywhere = json.chain((value) =>
    fc.constantFrom(
      { failure: value },
      { status: 500, body: value },
      { error: { code: -1, message: value, data: value } },
    ),
  );
  await fc.assert(
    fc.property(anywhere, (vector) => {
      const { code, wireCode, status, retryable, retryAfterMs = 0 } = decodeFailure(answerOf(vector));
      expect(isCode(code) || code === wireCode).toBe(true);
      expect(status >= 400 && status < 600).toBe(true);
      expect(retryable).toBeTypeOf('boolean');
      expect(retryAfterMs).toBeGreaterThanOrEqual(0);
    }),
    { seed: 2, numRuns: 2000 },
  );
});

// A pattern that backtracked over these would run for hours.
test.for(['a', ' ', 'a/', '<', '{"a":', 'no ', '1s '])(
  'a failure of two megabytes of %j is read from its ends',
  (unit) => {
    const error = decodeFailure(answerOf({ failure: `${unit.repeat(2e6 / unit.length)}\nPermission denied` }));
    expect(error.code).toBe('NOT_PERMITTED');
    expect(error.message.length).toBeLessThanOrEqual(2000);
  },
);
