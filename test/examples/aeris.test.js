// One test for each statement that Aeris's page makes about its server.
import { describe, expect, test } from 'vitest';
import { start } from '../../examples/aeris/server.js';
import { example, heldBackend, successes } from './support.js';

const UUID_V4 = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

/** Checks the whole body against the page's shape and its row for `code`, opens its page, and returns the envelope. */
async function failure(pending, code, status, retryable) {
  const answer = await pending;
  expect({ status: answer.status, body: answer.body }).toEqual({
    status,
    body: {
      ok: false,
      request_id: expect.stringMatching(UUID_V4),
      // A bad token is refused before the request is read.
      tool: status === 401 ? null : expect.any(String),
      error: answer.body.error_envelope?.message,
      error_envelope: {
        code,
        message: expect.stringMatching(/^[A-Z][^\n]+\.$/),
        docs_url: expect.stringMatching(`/docs/errors/${code.toLowerCase().replaceAll('_', '-')}$`),
        retryable,
        retry_after_ms: code === 'RATE_LIMITED' ? expect.any(Number) : null,
        details: expect.any(Object),
      },
    },
  });
  const page = await fetch(answer.body.error_envelope.docs_url);
  expect(page.status).toBe(200);
  expect(await page.text()).toContain(`&#34;code&#34;: &#34;${code}&#34;`);
  return answer.body.error_envelope;
}

describe.for(['modern', 'legacy'])('%s', (era) => {
  const aeris = (options) => example(start, { era, ...options });
  const boost = (server, amount, idempotency_key, token) =>
    server.call('campaign_boost', { id: 'spring', amount, idempotency_key }, token);
  const pause = (server, idempotency_key) => server.call('campaign_pause', { id: 'spring', idempotency_key });
  const balance = async (server) => (await server.call('read_overview')).result.structuredContent.balance;

  test('each failure names its tool and has a request_id of its own', async () => {
    const server = await aeris();
    const [first, second] = [
      await server.call('read_overview', { offset: 9 }),
      await server.call('read_overview', { offset: 9 }),
    ];
    expect(first.body.tool).toBe('read_overview');
    expect(first.body.request_id).not.toBe(second.body.request_id);
  });

  test('AUTH_REQUIRED, 401, not retryable: missing or invalid bearer', async () => {
    const server = await aeris();
    await failure(server.call('read_overview', {}, ''), 'AUTH_REQUIRED', 401, false);
    await failure(server.call('read_overview', {}, 'nobody'), 'AUTH_REQUIRED', 401, false);
  });

  test('AUTH_EXPIRED, 401, not retryable: bearer expired mid-session', async () => {
    const tokens = [
      { token: 'full', subject: 'owner', org: 'acme', scopes: ['tools:read'], expires: '2027-01-01T00:05:00Z' },
    ];
    const server = await aeris({ settings: { auth: { tokens } } });
    expect(await balance(server)).toBe(100);
    await server.clock.advance(5 * 60_000);
    await failure(server.call('read_overview'), 'AUTH_EXPIRED', 401, false);
  });

  test('ENTITLEMENT_LOCKED, 403, not retryable: the plan does not include this tool', async () => {
    const server = await aeris();
    const { details } = await failure(server.call('read_forecast', {}, 'starter'), 'ENTITLEMENT_LOCKED', 403, false);
    expect(details).toEqual({ feature: 'forecasts' });
    expect((await server.call('read_forecast')).result.structuredContent).toEqual({ clicks: 400 });
  });

  test('SCOPE_INSUFFICIENT, 403, not retryable: the grant lacks a required scope', async () => {
    const { details } = await failure(boost(await aeris(), 1, 'k', 'reader'), 'SCOPE_INSUFFICIENT', 403, false);
    expect(details.missing).toEqual(['tools:write']);
  });

  test('VIEWER_READ_ONLY, 403, not retryable: a view-as session reads, and cannot write', async () => {
    const server = await aeris();
    await failure(boost(server, 1, 'k', 'view-as'), 'VIEWER_READ_ONLY', 403, false);
    expect((await server.call('read_overview', {}, 'view-as')).result.structuredContent.balance).toBe(100);
  });

  test('INVALID_INPUT, 422, not retryable: schema validation', async () => {
    const { details } = await failure(boost(await aeris(), 'ten', 'k'), 'INVALID_INPUT', 422, false);
    expect(details.issues).toMatchObject([{ path: 'amount' }]);
  });

  test('INVALID_INPUT, 422, not retryable: business validation', async () => {
    const server = await aeris();
    await pause(server, 'a');
    await failure(boost(server, 1, 'b'), 'INVALID_INPUT', 422, false);
  });

  test('IDEMPOTENCY_REQUIRED, 422, not retryable: a mutating tool without idempotency_key', async () => {
    const server = await aeris();
    await failure(boost(server, 1), 'IDEMPOTENCY_REQUIRED', 422, false);
    expect(await balance(server)).toBe(100);
  });

  test('IDEMPOTENCY_CONFLICT, 409, not retryable: same key, different payload', async () => {
    const server = await aeris();
    expect(await successes(2, () => boost(server, 10, 'k'))).toBe(2);
    await failure(boost(server, 20, 'k'), 'IDEMPOTENCY_CONFLICT', 409, false);
    expect(await balance(server)).toBe(90);
  });

  test.for([
    ['an unknown resource', 'campaign_pause', { id: 'autumn', idempotency_key: 'k' }],
    ['an unknown tool', 'campaign_delete', {}],
    ['an empty range', 'read_overview', { offset: 9 }],
  ])('NOT_FOUND, 404, not retryable: %s', async ([, tool, args]) => {
    await failure((await aeris()).call(tool, args), 'NOT_FOUND', 404, false);
  });

  test('CONFLICT, 409, not retryable: the target is already in the requested state', async () => {
    const server = await aeris();
    await pause(server, 'a');
    expect((await failure(pause(server, 'b'), 'CONFLICT', 409, false)).details).toEqual({ state: 'paused' });
  });

  test('RATE_LIMITED, 429, retryable: per-user QPS', async () => {
    const server = await aeris();
    expect(await successes(20, () => server.call('read_overview'))).toBe(20);
    await server.clock.advance(400);
    const envelope = await failure(server.call('read_forecast'), 'RATE_LIMITED', 429, true);
    expect(envelope).toMatchObject({ retry_after_ms: 600, details: { per: 'caller' } });
    await server.clock.advance(600);
    expect(await balance(server)).toBe(100);
  });

  test('RATE_LIMITED, 429, retryable: per-org QPS', async () => {
    const server = await aeris();
    expect(await successes(30, (index) => server.call('read_overview', {}, index % 2 ? 'full' : 'reader'))).toBe(30);
    const { details } = await failure(server.call('read_overview', {}, 'view-as'), 'RATE_LIMITED', 429, true);
    expect(details.per).toBe('org');
    expect((await server.call('read_overview', {}, 'starter')).status).toBe(200);
  });

  test('CONNECTION_EXPIRED, 424, not retryable: the partner needs a reconnect', async () => {
    const server = await aeris();
    await server.clock.advance(60 * 60_000);
    await failure(server.call('read_partner_report'), 'CONNECTION_EXPIRED', 424, false);
    await server.call('partner_reconnect', { idempotency_key: 'k' });
    expect((await server.call('read_partner_report')).result.structuredContent).toEqual({ clicks: 120 });
  });

  test('INSUFFICIENT_CREDIT, 402, not retryable: the wallet is empty', async () => {
    const server = await aeris();
    await boost(server, 100, 'a');
    const { details } = await failure(boost(server, 1, 'b'), 'INSUFFICIENT_CREDIT', 402, false);
    expect(details).toEqual({ required: 1, balance: 0 });
  });

  test("UPSTREAM_UNAVAILABLE, 502, retryable: the partner's 5xx", async () => {
    await failure(
      (await aeris()).call('read_partner_report', { simulate: 'outage' }),
      'UPSTREAM_UNAVAILABLE',
      502,
      true,
    );
  });

  test('UPSTREAM_UNAVAILABLE, 502, retryable: a DNS or TLS fault, which makes fetch reject', async () => {
    const server = await aeris({ partner: () => Promise.reject(new TypeError('fetch failed')) });
    await failure(server.call('read_partner_report'), 'UPSTREAM_UNAVAILABLE', 502, true);
  });

  test('TIMEOUT, 504, retryable: the tool exceeded its timeoutMs', async () => {
    const held = heldBackend();
    const server = await aeris({ partner: ({ signal }) => held.backend(signal) });
    const answer = server.call('read_partner_report');
    await expect.poll(() => held.runs).toBe(1);
    await server.clock.advance(10_000);
    expect((await failure(answer, 'TIMEOUT', 504, true)).details.timeoutMs).toBe(10_000);
  });

  test('INTERNAL, 500, retryable: an unclassified error', async () => {
    const { message } = await failure(
      (await aeris()).call('read_partner_report', { simulate: 'garbage' }),
      'INTERNAL',
      500,
      true,
    );
    expect(message).not.toContain('JSON');
  });

  test('new codes may be added, in UPPER_SNAKE and with a page', async () => {
    const server = await aeris({ settings: { orgs: { acme: { plan: 'growth', suspended: true } } } });
    await failure(server.call('read_overview'), 'ORG_SUSPENDED', 403, false);
  });
});
