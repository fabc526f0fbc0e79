// python/tests/test_vectors.py holds the Python clients to the same file.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DEFAULTS } from '../../dist/client/defaults.js';
import { resultValue } from '../../dist/client/index.js';
import { repo } from '../support/scratch.js';
import { clientOf, failureOf, scenarios } from './support.js';

const read = (path) => JSON.parse(readFileSync(repo(path), 'utf8'));
const start = await scenarios();

describe.each(['modern', 'legacy'])('%s', (era) => {
  for (const vector of read('test/client/retry-vectors.json')) {
    if ((vector.era ?? era) !== era) continue;
    test(vector.name, async () => {
      const { url, requests } = start({ ...vector, era });
      const waits = [];
      const onRetry = ({ waitMs }) => waits.push(waitMs);
      const client = clientOf(url, { ...vector.options, knownTools: vector.knownTools, onRetry });

      const call = client.call(vector.tool, { n: 1 }, { idempotencyKey: vector.idempotencyKey });
      const error = vector.error && (await failureOf(call));
      if (error) expect(error).toMatchObject({ ...vector.error, tool: vector.tool });
      else expect(resultValue(await call).params.arguments.n).toBe(1);

      for (const [method, count] of Object.entries(vector.sent)) expect(requests(method), method).toHaveLength(count);
      const calls = requests('tools/call');
      expect(new Set(calls.map(({ id, headers }) => `${headers['mcp-session-id']} ${id}`)).size).toBe(calls.length);

      const keys = calls.map(({ params }) => ({
        meta: params._meta['belay/idempotency-key'],
        argument: params.arguments.idempotency_key,
      }));
      const key = vector.idempotencyKey ?? keys[0]?.[vector.key];
      expect(keys).toEqual(calls.map(() => (vector.key ? { [vector.key]: key } : {})));
      if (vector.key) expect(key).toBeTruthy();
      if (vector.key && error && !vector.idempotencyKey) expect(error.details.idempotencyKey).toBe(key);

      for (const [index, [least, most]] of (vector.waitsMs ?? []).entries()) {
        expect(waits[index]).toBeGreaterThanOrEqual(least);
        expect(waits[index]).toBeLessThanOrEqual(most);
        expect(calls[index + 1].at - calls[index].at).toBeGreaterThanOrEqual(least - 2);
      }
    });
  }
});

test('the Python runtime has the same defaults and version', () => {
  expect(read('python/src/mcp_belay/defaults.json')).toEqual(DEFAULTS);
  const { version } = read('package.json');
  expect(readFileSync(repo('python/pyproject.toml'), 'utf8')).toContain(`version = "${version}"`);
  expect(readFileSync(repo('python/src/mcp_belay/_connection.py'), 'utf8')).toContain(`"version": "${version}"`);
});
