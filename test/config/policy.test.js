import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { globMatcher } from '../../dist/config/glob.js';
import { parseConfig, parsePolicy } from '../../dist/config/parse.js';
import { policyResolver } from '../../dist/config/policy.js';

const resolve = (config, tool = {}) =>
  policyResolver(parseConfig(config)).resolve('crm_create', { readOnlyHint: false, ...tool });

test('a tool with no policy is a write with the documented defaults', () => {
  expect(resolve({}).policy).toEqual({
    enabled: true,
    kind: 'write',
    scopes: ['tools:write'],
    identity: {},
    rateLimit: { limit: 60, windowMs: 60_000, per: 'caller' },
    timeoutMs: 30_000,
    maxTimeoutMs: 600_000,
    graceMs: 60_000,
    maxResultBytes: 2 ** 23,
    idempotency: 'optional',
    replayMs: 864e5,
    onUnknown: 'hold',
    queue: 100,
  });
});

test('layers merge field by field, and the exact name wins wherever it stands', () => {
  const { policy, sources } = resolve(
    {
      defaults: { timeout: '1s', grace: '1s', replay: '1s', queue: 1, concurrency: 1 },
      tools: {
        crm_create: { concurrency: 5 },
        'crm_*': { replay: '3s', queue: 3, concurrency: 3 },
        '*_cre?te': { queue: 4, concurrency: 4 },
        'other*': { timeout: '9s' },
      },
    },
    { declared: parsePolicy({ grace: '2s', replay: '2s' }, 'tool') },
  );
  expect(policy).toMatchObject({ timeoutMs: 1000, graceMs: 2000, replayMs: 3000, queue: 4, concurrency: 5 });
  expect(sources).toMatchObject({
    kind: 'built-in',
    timeoutMs: 'defaults',
    graceMs: 'defineTool',
    replayMs: 'tools.crm_*',
    queue: 'tools.*_cre?te',
    concurrency: 'tools.crm_create',
  });
});

test("policy outranks the tool's hint, and the scopes follow the kind", () => {
  const hinted = { readOnlyHint: true };
  expect(resolve({ scopes: { read: 'r' } }, hinted)).toMatchObject({
    policy: { kind: 'read', scopes: ['r'] },
    sources: { kind: 'annotation' },
  });
  expect(resolve({ defaults: { kind: 'write' } }, hinted).policy.scopes).toEqual(['tools:write']);
  expect(resolve({ tools: { crm_create: { scopes: [] } } }).policy.scopes).toEqual([]);
});

test('a derived key is kept for 10 minutes unless replay is set', () => {
  expect(resolve({ defaults: { idempotency: 'derive' } }).policy.replayMs).toBe(600_000);
  expect(resolve({ defaults: { idempotency: 'derive', replay: '1h' } }).policy.replayMs).toBe(3_600_000);
});

test("a lower layer's limit never cuts a timeout short", () => {
  const config = { defaults: { maxTimeout: '10min' }, tools: { crm_create: { timeout: '1h' } } };
  expect(resolve(config).policy).toMatchObject({ timeoutMs: 3_600_000, maxTimeoutMs: 3_600_000 });
  expect(resolve({ defaults: { maxTimeout: '5s' } }).policy).toMatchObject({ timeoutMs: 5000, maxTimeoutMs: 5000 });
});

test('patterns that match no tool are named', () => {
  const resolver = policyResolver(parseConfig({ tools: { a: {}, b: {}, 'a*': {}, 'a.*': {} } }));
  expect(resolver.unmatched(new Set(['a', 'ab']).values())).toEqual(['b', 'a.*']);
});

test('globs match as the equivalent regular expression does', async () => {
  const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  await fc.assert(
    fc.property(word('a', 'b', '*', '?'), word('a', 'b', '*'), (pattern, name) => {
      const expression = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
      expect(globMatcher(pattern)(name)).toBe(expression.test(name));
    }),
    { seed: 2, numRuns: 3000 },
  );
});
