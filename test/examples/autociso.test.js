// One test for each statement that AutoCISO's page makes about its server.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { start } from '../../examples/autociso/server.js';
import { belay } from '../support/belay.js';
import { scratch } from '../support/scratch.js';
import { call, read, request } from '../support/wire.js';
import { example, successes } from './support.js';

const WRITES = {
  risk_create_draft: { title: 'Shared passwords' },
  iso_audit_simulate: {},
  supplier_questionnaire_clone: { id: 1 },
  supplier_questionnaire_update_question: { id: 1, question: 0, text: 'Do you keep backups?' },
  supplier_questionnaire_update_option: { id: 1, question: 0, option: 0, text: 'Always' },
};

/** The envelope of a failure on the tool-result plane. */
function inBand({ status, result }) {
  expect(status).toBe(200);
  expect(result.isError).toBe(true);
  expect(result.content).toHaveLength(1);
  const envelope = JSON.parse(result.content[0].text);
  expect(['error', 'scope', 'reason', 'feature', 'detail', 'tool', 'limit', 'retryAfterSeconds']).toEqual(
    expect.arrayContaining(Object.keys(envelope)),
  );
  return envelope;
}

describe.for(['modern', 'legacy'])('%s', (era) => {
  const autociso = (options) => example(start, { era, ...options });
  const resolve = (server, token) => server.call('employee_resolve', { ids: ['e1'] }, token);

  test('SCOPE_FORBIDDEN is an HTTP 200 isError result keyed on error, with its scope and no message', async () => {
    const server = await autociso();
    expect(inBand(await server.call('risk_register_list', {}, 'no-scopes'))).toEqual({
      error: 'SCOPE_FORBIDDEN',
      scope: 'mcp:read',
    });
    expect((await server.call('risk_register_list', {}, 'reader')).result.structuredContent.risks).toHaveLength(1);
  });

  test('NOT_PERMITTED refuses a write for an organisation that may not write', async () => {
    const server = await autociso();
    expect(inBand(await server.call('risk_create_draft', { title: 'x' }, 'starter'))).toEqual({
      error: 'NOT_PERMITTED',
      reason: 'WRITES_DISABLED',
    });
    expect((await server.call('risk_register_list')).result.structuredContent.risks).toHaveLength(1);
  });

  test('INVALID_ARGUMENTS says what was wrong in detail', async () => {
    const envelope = inBand(await (await autociso()).call('risk_create_draft', { title: 7 }));
    expect(envelope).toMatchObject({ error: 'INVALID_ARGUMENTS', detail: { issues: [{ path: 'title' }] } });
  });

  test('INTERNAL_ERROR is in-band, never a 5xx, and hides the exception', async () => {
    const server = await autociso({ auditor: () => Promise.reject(new Error('the model key is hunter2')) });
    const answer = await server.call('iso_audit_simulate');
    expect(inBand(answer)).toMatchObject({ error: 'INTERNAL_ERROR', detail: { effect: 'unknown', retryable: false } });
    expect(answer.text).not.toContain('hunter2');
  });

  test('a tool that runs out of time is in-band too, never a 5xx', async () => {
    let finish;
    const server = await autociso({
      auditor: () =>
        new Promise((resolve) => {
          finish = resolve;
        }),
    });
    const answer = server.call('iso_audit_simulate');
    await expect.poll(() => finish).toBeDefined();
    await server.clock.advance(30_000);
    expect(inBand(await answer)).toMatchObject({
      error: 'INTERNAL_ERROR',
      reason: 'TIMEOUT',
      detail: { retryable: false },
    });
    finish(0);
  });

  test('ORG_SUSPENDED refuses reads and writes', async () => {
    const server = await autociso();
    expect(inBand(await server.call('risk_register_list', {}, 'suspended'))).toEqual({ error: 'ORG_SUSPENDED' });
    expect(inBand(await server.call('iso_audit_simulate', {}, 'suspended'))).toEqual({ error: 'ORG_SUSPENDED' });
  });

  test('UNKNOWN_TOOL is in-band and names the tool', async () => {
    expect(inBand(await (await autociso()).call('risk_delete'))).toEqual({
      error: 'UNKNOWN_TOOL',
      tool: 'risk_delete',
    });
  });

  test('FEATURE_NOT_ENTITLED is a reason of NOT_PERMITTED, with its feature', async () => {
    expect(inBand(await (await autociso()).call('privacy_request_list', {}, 'starter'))).toEqual({
      error: 'NOT_PERMITTED',
      reason: 'FEATURE_NOT_ENTITLED',
      feature: 'privacy_operations',
    });
  });

  test('tools/list follows the plan, and says which feature a tool needs', async () => {
    const server = await autociso();
    const listed = async (token) => (await server.list(token)).find(({ name }) => name === 'privacy_request_list');
    expect(await listed('starter')).toBeUndefined();
    expect((await listed('full'))._meta['belay/policy'].feature).toBe('privacy_operations');
    expect((await server.call('privacy_request_list')).result.structuredContent.requests).toHaveLength(1);
  });

  test('RESULT_TOO_LARGE carries the limit of 262144, and a smaller request succeeds', async () => {
    const server = await autociso();
    expect(inBand(await server.call('evidence_export', { days: 400 }))).toEqual({
      error: 'RESULT_TOO_LARGE',
      limit: 262144,
    });
    expect((await server.call('evidence_export', { days: 380 })).result.content[0].text.length).toBeGreaterThan(
      240_000,
    );
  });

  test('HTTP 401 answers a missing or unknown token', async () => {
    const server = await autociso();
    for (const token of ['', 'nobody']) {
      const { status, headers, body } = await server.call('risk_register_list', {}, token);
      expect(status).toBe(401);
      expect(headers['www-authenticate']).toMatch(/^Bearer/);
      expect(body.error).toBe('NOT_PERMITTED');
      expect(body).not.toHaveProperty('message');
    }
  });

  test('HTTP 404 answers an unknown path, and a foreign Origin, which is never a 403', async () => {
    const server = await autociso();
    const elsewhere = await fetch(new URL('/other', server.url), request('tools/list', {}, { era, token: 'full' }));
    expect(elsewhere.status).toBe(404);
    const foreign = await server.call('risk_register_list', {}, 'full', {
      headers: { origin: 'https://other.example' },
    });
    expect(foreign.status).toBe(404);
  });

  test('HTTP 429 answers the limit across all tools, with Retry-After', async () => {
    const server = await autociso();
    expect(await successes(300, () => server.call('risk_register_list'))).toBe(300);
    const { status, headers, body } = await server.call('risk_register_list');
    expect([status, headers['retry-after'], body]).toEqual([
      429,
      '60',
      { error: 'RATE_LIMITED', retryAfterSeconds: 60 },
    ]);
  });

  test('a missing write scope is in-band, never a 403', async () => {
    expect(inBand(await (await autociso()).call('iso_audit_simulate', {}, 'reader'))).toEqual({
      error: 'SCOPE_FORBIDDEN',
      scope: 'mcp:write',
    });
  });

  test('there are five write tools, and none takes an idempotency key', async () => {
    const server = await autociso();
    const writes = (await server.list()).filter(({ _meta }) => _meta['belay/policy'].kind === 'write');
    expect(writes.map(({ name }) => name).sort()).toEqual(Object.keys(WRITES).sort());
    for (const { name, inputSchema, _meta } of writes) {
      expect(_meta['belay/policy'].idempotency).toBe('off');
      expect(inputSchema.properties ?? {}).not.toHaveProperty('idempotency_key');
      expect((await server.call(name, WRITES[name])).result.structuredContent).toBeTypeOf('object');
    }
  });

  test('a blind retry of a write creates a duplicate, even with a key', async () => {
    const server = await autociso();
    await successes(2, () => server.call('risk_create_draft', WRITES.risk_create_draft, 'full', { key: 'k' }));
    expect((await server.call('risk_register_list', { status: 'draft' })).result.structuredContent.risks).toHaveLength(
      2,
    );
  });

  test('iso_audit_simulate spends an AI request on every call, and has a limit of its own', async () => {
    let spent = 0;
    const server = await autociso({ auditor: () => ++spent });
    expect(await successes(5, () => server.call('iso_audit_simulate'))).toBe(5);
    expect(inBand(await server.call('iso_audit_simulate'))).toEqual({ error: 'RATE_LIMITED', retryAfterSeconds: 3600 });
    expect(spent).toBe(5);
  });

  test('employee_resolve and iso_audit_simulate are the only tools with an in-band limit', async () => {
    const limited = (await (await autociso()).list()).filter(({ _meta }) => _meta['belay/policy'].rateLimit);
    expect(limited.map(({ name }) => name).sort()).toEqual(['employee_resolve', 'iso_audit_simulate']);
  });

  test('employee_resolve admits 30 calls an hour, then gives RATE_LIMITED with retryAfterSeconds at HTTP 200', async () => {
    const server = await autociso();
    expect(await successes(31, () => resolve(server))).toBe(30);
    await server.clock.advance(31 * 60_000);
    expect(inBand(await resolve(server))).toEqual({ error: 'RATE_LIMITED', retryAfterSeconds: 1740 });
    await server.clock.advance(1_739_000);
    expect(inBand(await resolve(server)).retryAfterSeconds).toBe(1);
    await server.clock.advance(1000);
    expect(await successes(1, () => resolve(server))).toBe(1);
  });

  test('the window is per token and per server instance', async () => {
    const [server, other] = [await autociso(), await autociso()];
    expect(await successes(31, () => resolve(server))).toBe(30);
    expect(await successes(1, () => resolve(server, 'reader'))).toBe(1);
    expect(await successes(1, () => resolve(other))).toBe(1);
  });

  test('employee_resolve takes batches of up to 50 IDs', async () => {
    const server = await autociso();
    const batch = (length) => server.call('employee_resolve', { ids: Array.from({ length }, (_, n) => `e${n}`) });
    expect((await batch(50)).result.structuredContent.employees).toHaveLength(50);
    expect(inBand(await batch(51)).error).toBe('INVALID_ARGUMENTS');
  });

  test('rate-limited calls disclose nothing, not even that their arguments are wrong', async () => {
    const server = await autociso();
    await successes(30, () => resolve(server));
    expect(inBand(await server.call('employee_resolve', { ids: 7 }))).toEqual({
      error: 'RATE_LIMITED',
      retryAfterSeconds: 3600,
    });
  });

  test('rate-limited calls are not written to the audit trail', async () => {
    const store = `sqlite:${join(scratch(), 'belay.db')}`;
    const { url, close } = await start({ port: 0, store, settings: { log: { level: 'silent' } } });
    await successes(35, () => call(url, 'employee_resolve', { ids: ['e1'] }, { era, token: 'full' })).finally(close);
    const { stdout } = await belay(['audit', '--json', '--store', store]);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).outcome),
    ).toEqual(Array(30).fill('OK'));
  });

  test("a request that is not MCP gets the protocol's 400, and an oversize one 404: never a 403 or a 5xx", async () => {
    const { url } = await autociso();
    const sound = request('tools/call', { name: 'risk_register_list' }, { era, token: 'full' });
    const statuses = [];
    for (const change of [{ body: '{' }, { body: '[]' }, { body: `"${'x'.repeat(9 * 2 ** 20)}"` }]) {
      statuses.push((await read(await fetch(url, { ...sound, ...change }))).status);
    }
    expect(statuses).toEqual([400, 400, 404]);
  });
});
