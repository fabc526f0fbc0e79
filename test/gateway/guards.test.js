import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { embed } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { call, rpc } from '../support/wire.js';
import { auth, guarded, metric, post, received, recordingLogger, tokenOf } from './support.js';

const as = (name, options) => ({ token: tokenOf(name), ...options });
const shared = { isolation: 'shared' };

test.for(['modern', 'legacy'])('each guard refuses with its own code, and leaves no row (%s caller)', async (era) => {
  const { url, rows } = await guarded(
    {
      auth: auth({
        ana: { org: 'acme' },
        late: { org: 'late' },
        reader: { org: 'acme', scopes: ['tools:read'] },
        free: { org: 'unlisted' },
        viewer: { org: 'acme', readOnly: true },
        trial: { org: 'trial' },
      }),
      plans: { pro: ['exports'] },
      orgs: { acme: { plan: 'pro' }, late: { plan: 'pro', suspended: true }, trial: { plan: 'pro', writes: false } },
      tools: {
        append: { feature: 'exports', identity: { org_id: 'org' }, rateLimit: '1/h' },
        append_keyed: { idempotency: 'required' },
        put: { enabled: false },
      },
    },
    shared,
  );
  const refusals = [
    ['late', 'append', {}, 'ORG_SUSPENDED', 403],
    ['reader', 'append', {}, 'SCOPE_INSUFFICIENT', 403],
    ['free', 'append', {}, 'ENTITLEMENT_LOCKED', 403],
    ['viewer', 'append', {}, 'READ_ONLY', 403],
    ['trial', 'append', {}, 'NOT_PERMITTED', 403],
    ['ana', 'append', { org_id: 'other' }, 'IDENTITY_MISMATCH', 403],
    ['ana', 'append', { delayMs: '5' }, 'INVALID_INPUT', 422],
    ['ana', 'append', {}, 'RATE_LIMITED', 429],
    ['ana', 'append_keyed', {}, 'IDEMPOTENCY_REQUIRED', 422],
    ['ana', 'append_strict', 'text', 'INVALID_INPUT', 422],
  ];
  for (const [who, tool, args, code, status] of refusals) {
    const answer = await call(url, tool, args, as(who, { era }));
    expect(answer.status).toBe(200);
    expect(answer.result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(code) }] });
    expect(answer.result.structuredContent).toBeUndefined();
    expect(answer.envelope).toMatchObject({ code, status, tool, effect: 'none', retryable: code === 'RATE_LIMITED' });
    expect(answer.envelope.requestId).toMatch(/^[\da-f]{8}-[\da-f]{4}-4/);
    expect((await fetch(answer.envelope.docsUrl)).status).toBe(200);
  }
  for (const name of ['put', 'nothing', '__proto__']) {
    const { body, envelope } = await call(url, name, {}, as('ana', { era }));
    expect([body.error.code, envelope.code]).toEqual([-32602, 'TOOL_NOT_FOUND']);
  }
  const stranger = await call(url, 'append', {}, as('stranger', { era }));
  expect([stranger.status, stranger.envelope.code]).toEqual([401, 'AUTH_REQUIRED']);
  expect(stranger.headers['www-authenticate']).toMatch(/^Bearer/);
  expect(rows()).toEqual([]);
});

test('the guards refuse in their stated order', async () => {
  const rights = { org: 'acme', scopes: [], readOnly: true };
  const org = { suspended: true };
  const config = () => ({
    auth: auth({ ana: rights }),
    orgs: { acme: org },
    tools: { save: { feature: 'exports', identity: { org_id: 'org' }, idempotency: 'required' } },
  });
  const input = { type: 'object', required: ['n'] };
  const { belay, url } = await embed(config(), { tools: [{ name: 'save', input, run: () => 'Saved' }] });
  const args = { org_id: 'other' };
  const steps = [
    ['ORG_SUSPENDED', () => delete org.suspended],
    ['SCOPE_INSUFFICIENT', () => rights.scopes.push('tools:write')],
    ['ENTITLEMENT_LOCKED', () => Object.assign(org, { features: ['exports'] })],
    ['READ_ONLY', () => delete rights.readOnly],
    ['IDENTITY_MISMATCH', () => delete args.org_id],
    ['IDEMPOTENCY_REQUIRED', () => Object.assign(args, { idempotency_key: 'k' })],
    ['INVALID_INPUT', () => Object.assign(args, { n: 1 })],
  ];
  for (const [code, mend] of steps) {
    expect((await call(url, 'save', args, as('ana'))).envelope.code).toBe(code);
    mend();
    await belay.reload(config());
  }
  expect((await call(url, 'save', args, as('ana'))).result.content[0].text).toBe('Saved');

  rights.scopes = [];
  await belay.reload(config());
  expect((await call(url, 'save', args, as('ana'))).envelope.code, 'a replay needs the same rights').toBe(
    'SCOPE_INSUFFICIENT',
  );
});

test('a list shows each policy, and only the tools of the plan', async () => {
  const { url } = await guarded(
    {
      auth: auth({ ana: { org: 'acme' }, bo: {} }),
      orgs: { acme: { features: ['exports'] } },
      tools: {
        put: { feature: 'exports', kind: 'read' },
        append: { idempotency: 'required', timeout: '45s' },
        append_strict: { identity: { n: 'org' } },
      },
    },
    shared,
  );
  const list = async (who) => (await rpc(url, 'tools/list', {}, as(who))).result;
  const { tools, cacheScope } = await list('ana');
  const byName = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
  expect(cacheScope).toBe('private');
  expect(Object.keys(byName)).toEqual(['append', 'append_strict', 'append_keyed', 'put', 'echo']);
  expect(byName.append._meta['belay/policy']).toMatchObject({
    ...{ kind: 'write', scopes: ['tools:write'], idempotency: 'required', durable: false, timeoutMs: 45_000 },
    rateLimit: { limit: 60, windowMs: 60_000 },
  });
  expect(byName.append.inputSchema.properties.idempotency_key.type).toBe('string');
  expect(byName.append_strict.inputSchema.required).toEqual([]);
  expect([byName.put._meta['belay/policy'].kind, byName.echo._meta['belay/policy'].kind]).toEqual(['read', 'read']);
  expect((await list('bo')).tools.map(({ name }) => name)).not.toContain('put');
});

test("a tool's scopes replace the default, are all required, and can be implied", async () => {
  const { url } = await guarded(
    {
      auth: auth({ half: { scopes: ['a', 'tools:read'] }, both: { scopes: ['a', 'b'] }, boss: { scopes: ['admin'] } }),
      scopes: { implies: { admin: ['a', 'b'] } },
      tools: { echo: { scopes: ['a', 'b'] } },
    },
    shared,
  );
  expect((await call(url, 'echo', {}, as('half'))).envelope.details).toEqual({ scope: 'a b', missing: ['b'] });
  for (const who of ['both', 'boss']) expect((await call(url, 'echo', {}, as(who))).envelope).toBeUndefined();
  expect((await rpc(url, 'resources/list', {}, as('both'))).envelope.code).toBe('SCOPE_INSUFFICIENT');
});

test('the upstream gets the value that was checked, with identity filled in and no token or key', async () => {
  const { url, rows, requests } = await guarded(
    { auth: auth({ ana: { org: 'acme' } }), tools: { append: { identity: { org_id: 'org', who: 'subject' } } } },
    { transport: 'http', headers: { Authorization: 'Bearer for-the-upstream' } },
  );
  const args = '{"org_id":"other","org_id":"acme","idempotency_key":"secret-key"}';
  await post(
    url,
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"append","arguments":${args}}}`,
    as('ana', { era: 'legacy' }),
  );
  expect(rows()).toHaveLength(1);
  expect(rows()[0]).toContain('"arguments":{"org_id":"acme","who":"ana"}');
  expect(rows()[0]).not.toContain('secret-key');
  expect(requests('tools/call')[0].headers.authorization).toBe('Bearer for-the-upstream');
});

test('a rolling window never admits more than its limit, and admits a call sent after retryAfterMs', async () => {
  const clock = manualClock();
  let ran = [];
  const { belay, url } = await embed(
    {},
    { clock, tools: [{ name: 'tick', kind: 'read', run: () => void ran.push(clock.now()) }] },
  );
  const scenario = fc.record({
    limit: fc.integer({ min: 1, max: 5 }),
    seconds: fc.integer({ min: 1, max: 5 }),
    gaps: fc.array(fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 1500 })), { minLength: 15, maxLength: 25 }),
  });
  let refusals = 0;
  await fc.assert(
    fc.asyncProperty(scenario, async ({ limit, seconds, gaps }) => {
      await belay.reload({ store: 'memory', defaults: { rateLimit: `${limit}/${seconds}s` } });
      await clock.advance(5000);
      ran = [];
      for (const [index, gap] of gaps.entries()) {
        await clock.advance(gap);
        const { envelope, headers, result } = await call(url, 'tick');
        if (!envelope || index % 3 > 0) continue;
        refusals++;
        expect(Number(headers['retry-after'])).toBe(Math.ceil(envelope.retryAfterMs / 1000));
        expect(result.content[0].text).toMatch(/\d+ (s|ms|second)/);
        await clock.advance(envelope.retryAfterMs - 1);
        expect((await call(url, 'tick')).envelope?.code).toBe('RATE_LIMITED');
        await clock.advance(1);
        expect((await call(url, 'tick')).envelope).toBeUndefined();
      }
      for (let first = 0; first + limit < ran.length; first++) {
        expect(ran[first + limit] - ran[first]).toBeGreaterThanOrEqual(seconds * 1000);
      }
    }),
    { seed: 7, numRuns: 15 },
  );
  expect(refusals).toBeGreaterThan(10);
});

test('limits count per caller, token or organisation, and a call is charged to all or to none', async () => {
  const tools = ['a', 'b', 'c'].map((name) => ({ name, kind: 'read', run: () => name }));
  const { url } = await embed(
    {
      auth: auth({
        ana: { org: 'acme' },
        ana2: { subject: 'ana', org: 'acme' },
        bo: { org: 'acme' },
        cy: { org: 'other' },
      }),
      limits: [{ rate: '5/h', per: 'org' }],
      tools: { a: { rateLimit: '1/h' }, b: { rateLimit: { rate: '1/h', per: 'token' } }, c: { rateLimit: 'off' } },
    },
    { tools },
  );
  const levels = [];
  for (const [who, tool] of [
    ['ana', 'a'],
    ['ana2', 'a'],
    ['bo', 'a'],
    ['ana', 'b'],
    ['ana2', 'b'],
    ['ana', 'b'],
    ['bo', 'c'],
    ['bo', 'c'],
    ['cy', 'c'],
  ]) {
    levels.push((await call(url, tool, {}, as(who))).envelope?.details.level ?? 'ok');
  }
  expect(levels).toEqual(['ok', 'tool', 'ok', 'ok', 'ok', 'tool', 'ok', 'global', 'ok']);
});

test.for([
  ['tool', { tools: { append: { concurrency: 1, queue: 2 } } }, {}],
  ['server', {}, { concurrency: 1, queue: 2 }],
])(
  "a %s's concurrency queues in order, refuses a full queue, and holds its slot past the timeout",
  async ([, config, settings]) => {
    const clock = manualClock();
    const { url, rows } = await guarded(
      { ...config, defaults: { timeout: '10s', grace: '5s' } },
      { clock, ...settings },
    );
    const sent = [];
    for (const args of [{ after: 'hang' }, { value: 1 }, { value: 2 }]) {
      sent.push(call(url, 'append', args));
      await expect.poll(() => metric(url, 'belay_calls_in_flight')).toBe(sent.length);
      await expect.poll(() => rows().length).toBe(1);
      await clock.advance(sent.length === 1 ? 6000 : 0);
    }
    expect((await call(url, 'append')).envelope).toMatchObject({ code: 'OVERLOADED', effect: 'none', retryable: true });
    await clock.advance(4000);
    expect((await sent[0]).envelope).toMatchObject({ code: 'TIMEOUT', effect: 'unknown', retryable: false });
    expect(rows()).toHaveLength(1);
    await clock.advance(5000);
    await Promise.all(sent);
    expect(rows().map((row) => JSON.parse(row).params.arguments.value)).toEqual([undefined, 1, 2]);
  },
);

test('a write whose deadline passes in the queue has no effect, and its key still runs', async () => {
  const clock = manualClock();
  const { url, rows } = await guarded({ defaults: { timeout: '10s', grace: '5s' } }, { clock, concurrency: 1 });
  const first = call(url, 'append', { after: 'hang' });
  await expect.poll(rows).toHaveLength(1);
  const queued = call(url, 'append', {}, { key: 'k' });
  await expect.poll(() => metric(url, 'belay_calls_in_flight')).toBe(2);
  await clock.advance(10_000);
  expect((await queued).envelope).toMatchObject({ code: 'TIMEOUT', effect: 'none', retryable: true });
  await first;
  await clock.advance(5000);
  expect(received(await call(url, 'append', {}, { key: 'k' })).params.name).toBe('append');
  expect(rows()).toHaveLength(2);
});

test('the breaker ignores refusals, opens on failed connections, and closes again', async () => {
  const clock = manualClock();
  const upstream = await guarded(
    {},
    { transport: 'http', era: 'modern', clock, breaker: { failures: 3, cooldown: '20s' } },
  );
  const { url, requests } = upstream;
  for (let count = 0; count < 10; count++) await call(url, 'echo', { after: count % 2 ? 'isError' : 'invalidParams' });
  for (let count = 0; count < 3; count++) await call(url, 'echo', { http: 502 });
  expect(requests('tools/call')).toHaveLength(13);
  expect((await call(url, 'append', {}, { key: 'k' })).envelope).toMatchObject({
    ...{ code: 'UPSTREAM_UNAVAILABLE', effect: 'none', retryable: true, retryAfterMs: 20_000 },
  });
  expect(requests('tools/call')).toHaveLength(13);
  await clock.advance(20_000);
  for (const key of ['k', 'l']) expect((await call(url, 'append', {}, { key })).envelope).toBeUndefined();

  const unbroken = await guarded({}, { transport: 'http', breaker: 'off' });
  for (let count = 0; count < 8; count++) await call(unbroken.url, 'echo', { http: 502 });
  expect(unbroken.requests('tools/call')).toHaveLength(8);
});

test('a pattern that matches no tool is a warning', async () => {
  const logger = recordingLogger();
  await guarded({ tools: { 'app*': { timeout: '1s' }, 'apend*': { timeout: '1s' } } }, { logger });
  await expect
    .poll(() => logger.entries.filter(({ level }) => level === 'warn').map(({ pattern }) => pattern))
    .toEqual(['apend*']);
});

test('failureWhen turns an error that came as a success into a failure', async () => {
  const { url } = await guarded({}, { failureWhen: { method: 'tools/call' } });
  const { result, envelope } = await call(url, 'append');
  expect([result.isError, envelope.effect]).toEqual([true, 'unknown']);
});
