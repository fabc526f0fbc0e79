// One test for each statement that Revspire's page makes about its server.
import { describe, expect, test } from 'vitest';
import { start } from '../../examples/revspire/server.js';
import { example, heldBackend, successes } from './support.js';

const pitch = { pitch_id: 'demo' };
const ARGUMENTS = {
  'search.query_content': { query: 'Pricing' },
  'pitch.get_buyer_journey': pitch,
  'pitch.create_email_draft': pitch,
  'analytics.fetch_pitch': pitch,
  'analytics.chat_grounded': { question: 'How many?' },
  'dealroom.list': {},
  'dealroom.create_from_playbook': { playbook: 'renewal' },
};
const MUTATIONS = ['pitch.create_email_draft', 'dealroom.create_from_playbook'];
const RETRYABLE = [408, 425, 429, 500, 502, 503, 504];

/** Checks that the whole body is the page's error model, and returns its details. */
async function failure(pending, code, status) {
  const answer = await pending;
  expect({ status: answer.status, body: answer.body }).toEqual({
    status,
    body: {
      code,
      message: expect.any(String),
      status,
      retryable: RETRYABLE.includes(status),
      details: expect.any(Object),
    },
  });
  return answer.body.details;
}

describe.for(['modern', 'legacy'])('%s', (era) => {
  async function revspire(options) {
    const server = await example(start, { era, ...options });
    const use = (tool, more, token) => server.call(tool, { ...ARGUMENTS[tool], ...more }, token);
    return { ...server, use, idOf: async (...call) => (await use(...call)).result.structuredContent.id };
  }

  test('INSUFFICIENT_SCOPE, 403: a read needs revspire.agentforce.tools.read', async () => {
    const { use } = await revspire();
    expect((await failure(use('dealroom.list', {}, 'no-scopes'), 'INSUFFICIENT_SCOPE', 403)).scope).toBe(
      'revspire.agentforce.tools.read',
    );
    expect((await use('dealroom.list', {}, 'reader')).result.structuredContent).toEqual({ dealrooms: [] });
  });

  test.for(MUTATIONS)(
    'INSUFFICIENT_SCOPE, 403: %s needs revspire.agentforce.tools.write, checked at execution time',
    async (tool) => {
      const { use, list } = await revspire();
      expect((await list('reader')).map(({ name }) => name)).toContain(tool);
      expect((await failure(use(tool, {}, 'reader'), 'INSUFFICIENT_SCOPE', 403)).scope).toBe(
        'revspire.agentforce.tools.write',
      );
    },
  );

  test('equivalent MCP scopes are accepted', async () => {
    const { use } = await revspire();
    const tools = Object.keys(ARGUMENTS);
    expect(await successes(tools.length, (index) => use(tools[index], {}, 'mcp-scopes'))).toBe(tools.length);
  });

  test.for([
    ['dealroom.list', 60],
    ['search.query_content', 80],
    ['dealroom.create_from_playbook', 20],
    ['analytics.chat_grounded', 20],
  ])('RATE_LIMITED, 429: %s admits %i a minute', async ([tool, limit]) => {
    const { use } = await revspire();
    expect(await successes(limit, () => use(tool))).toBe(limit);
    expect(await failure(use(tool), 'RATE_LIMITED', 429)).toMatchObject({ limit, retryAfterMs: 60_000 });
  });

  test('the rate limit is per tool and per viewer', async () => {
    const { use } = await revspire();
    expect(await successes(61, () => use('dealroom.list'))).toBe(60);
    expect((await use('analytics.fetch_pitch')).status).toBe(200);
    expect((await use('dealroom.list', {}, 'reader')).status).toBe(200);
  });

  test('the 60-second window rolls, and a retry after the delay succeeds', async () => {
    const { use, clock } = await revspire();
    await successes(20, () => use('dealroom.list'));
    await clock.advance(45_000);
    expect(await successes(41, () => use('dealroom.list'))).toBe(40);
    expect((await use('dealroom.list')).headers['retry-after']).toBe('15');
    await clock.advance(15_000);
    expect(await successes(21, () => use('dealroom.list'))).toBe(20);
  });

  test.for(MUTATIONS)('%s uses an explicit idempotency_key when provided', async (tool) => {
    const { idOf } = await revspire();
    const ids = [];
    for (const idempotency_key of ['a', 'a', 'b']) ids.push(await idOf(tool, { idempotency_key }));
    expect(ids).toEqual([1, 1, 2]);
  });

  test('without a key, a hash of the payload is the key', async () => {
    const { idOf } = await revspire();
    const ids = [];
    for (const playbook of ['a', 'a', 'b']) ids.push(await idOf('dealroom.create_from_playbook', { playbook }));
    expect(ids).toEqual([1, 1, 2]);
  });

  test.for([{}, { idempotency_key: 'k' }])('a success is replayed for 10 minutes: %j', async (key) => {
    const { idOf, clock } = await revspire();
    await idOf('pitch.create_email_draft', key);
    await clock.advance(10 * 60_000 - 1000);
    expect(await idOf('pitch.create_email_draft', key)).toBe(1);
    await clock.advance(2000);
    expect(await idOf('pitch.create_email_draft', key)).toBe(2);
  });

  test.for([{}, { idempotency_key: 'k' }])('a failure is not replayed: %j', async (key) => {
    const answers = [new Response(null, { status: 500 }), Response.json({ id: 7 })];
    const { use, idOf } = await revspire({ backend: async () => answers.shift() });
    expect((await use('pitch.create_email_draft', key)).body.code).toBe('BACKEND_ROUTE_ERROR');
    expect(await idOf('pitch.create_email_draft', key)).toBe(7);
  });

  test.for([
    ['dealroom.list', 30],
    ['search.query_content', 45],
    ['pitch.get_buyer_journey', 45],
    ['pitch.create_email_draft', 45],
    ['analytics.fetch_pitch', 45],
    ['analytics.chat_grounded', 90],
    ['dealroom.create_from_playbook', 120],
  ])('TOOL_TIMEOUT, 504: %s has %i s', async ([tool, seconds]) => {
    const held = heldBackend();
    const { use, clock } = await revspire({ backend: (_route, _args, signal) => held.backend(signal) });
    async function answerAfter(ms, idempotency_key) {
      const runs = held.runs;
      const answer = use(tool, MUTATIONS.includes(tool) && { idempotency_key });
      await expect.poll(() => held.runs).toBe(runs + 1);
      await clock.advance(ms);
      held.finish({});
      return answer;
    }
    expect((await answerAfter(seconds * 1000 - 1, 'a')).status).toBe(200);
    expect((await failure(answerAfter(seconds * 1000, 'b'), 'TOOL_TIMEOUT', 504)).timeoutMs).toBe(seconds * 1000);
  });

  test('a mutation that timed out, retried with the same idempotency_key, gets its answer and runs once', async () => {
    const held = heldBackend();
    const { use, idOf, clock } = await revspire({ backend: (_route, _args, signal) => held.backend(signal) });
    const first = use('pitch.create_email_draft', { idempotency_key: 'k' });
    await expect.poll(() => held.runs).toBe(1);
    await clock.advance(45_000);
    await failure(first, 'TOOL_TIMEOUT', 504);
    held.finish({ id: 7 });
    expect(await idOf('pitch.create_email_draft', { idempotency_key: 'k' })).toBe(7);
    expect(held.runs).toBe(1);
  });

  test('TOOL_NOT_FOUND, 404: an unknown tool name', async () => {
    await failure((await revspire()).use('dealroom_list'), 'TOOL_NOT_FOUND', 404);
  });

  test('INVALID_ARGUMENTS, 400: schema validation failed', async () => {
    const details = await failure(
      (await revspire()).use('search.query_content', { query: 7 }),
      'INVALID_ARGUMENTS',
      400,
    );
    expect(details.issues).toMatchObject([{ path: 'query' }]);
  });

  test.for([
    ['viewer_id', 'seller'],
    ['org_id', 'acme'],
  ])('IDENTITY_MISMATCH, 403: %s conflicts with the token, until it is removed or aligned', async ([argument, own]) => {
    const { use } = await revspire();
    const draft = (value) => use('pitch.create_email_draft', { [argument]: value });
    expect(await failure(draft('other'), 'IDENTITY_MISMATCH', 403)).toEqual({ argument });
    for (const value of [undefined, own]) expect((await draft(value)).result.structuredContent.owner).toBe('seller');
  });

  test.for([400, 403, 404, 409, 422, 501, ...RETRYABLE])(
    'BACKEND_ROUTE_ERROR has its route and status, and is retryable by class: %i',
    async (status) => {
      const { use } = await revspire({ backend: async () => new Response(null, { status }) });
      expect(await failure(use('dealroom.list'), 'BACKEND_ROUTE_ERROR', status)).toMatchObject({
        route: 'GET /dealrooms',
        status,
      });
    },
  );

  test("a mutation whose route may have run gets no retryable class, and keeps the route's status in details", async () => {
    const answer = (await revspire()).use('pitch.create_email_draft', { pitch_id: 'outage' });
    expect(await failure(answer, 'BACKEND_ROUTE_ERROR', 409)).toMatchObject({ route: 'POST /drafts', status: 503 });
  });
});
