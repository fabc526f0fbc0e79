import { discoverOAuthProtectedResourceMetadata, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { describe, expect, test } from 'vitest';
import { belay, configFile, embed, serve } from '../support/belay.js';
import { startIssuer } from '../support/issuer.js';
import { ledgerServer } from '../support/scratch.js';
import { call, rpc } from '../support/wire.js';

const BOTH = ['tools:read', 'tools:write'];

/** A gateway before the ledger server. `write` gives `OK` or the failure's code, as does `read`. */
async function gateway(config, options) {
  const { server, rows } = ledgerServer({ isolation: 'shared' });
  const { url } = await embed({ servers: { ledger: server }, ...config }, options);
  const outcome = (tool) => async (token) => {
    const { envelope, result } = await call(url, tool, {}, { token });
    return envelope?.code ?? (result.structuredContent && 'OK');
  };
  return { url, rows, read: outcome('echo'), write: outcome('append') };
}

async function withIssuer({ claims, ...config } = {}) {
  const issuer = await startIssuer();
  return { issuer, ...(await gateway({ auth: { jwt: { ...issuer.jwt, claims } }, ...config })) };
}

/** A response's challenge, as the official client reads it. */
const challengeOf = ({ status, headers }) => extractWWWAuthenticateParams(new Response(null, { status, headers }));

describe('static tokens', () => {
  test('a token from `token create` is admitted by `belay serve`, and never logged or sent upstream', async () => {
    const { token, entry } = JSON.parse((await belay(['token', 'create', '--json'])).stdout);
    const { server, rows } = ledgerServer();
    const file = configFile({ servers: { ledger: server }, auth: { tokens: [entry] }, log: { level: 'debug' } });
    const { url, output } = await serve(['-c', file]);
    expect((await call(url, 'append', {}, { token: entry.sha256 })).status).toBe(401);
    expect((await call(url, 'append', {}, { token })).result.structuredContent).toBeDefined();
    expect(rows()).toHaveLength(1);
    expect(output() + rows()).not.toContain(token);
  });

  test.each(['modern', 'legacy'])('a missing, unknown or expired token gets 401 in the %s era', async (era) => {
    const tokens = [
      { token: 'old', subject: 'ana', scopes: BOTH, expires: '2020-01-01' },
      { token: 'new', subject: 'ana', scopes: BOTH, expires: '2999-01-01' },
    ];
    const { url, rows, write } = await gateway({ auth: { tokens } });
    for (const [token, code, error] of [
      [undefined, 'AUTH_REQUIRED', undefined],
      ['other', 'AUTH_REQUIRED', 'invalid_token'],
      ['old', 'AUTH_EXPIRED', 'invalid_token'],
    ]) {
      const refused = await call(url, 'append', {}, { token, era });
      expect(refused).toMatchObject({ status: 401, envelope: { code, effect: 'none', retryable: false } });
      expect(refused.headers['www-authenticate']).toMatch(/^Bearer /);
      expect(challengeOf(refused).error).toBe(error);
      expect((await rpc(url, 'tools/list', {}, { token, era })).status).toBe(401);
    }
    expect(rows()).toEqual([]);
    expect(await write('new')).toBe('OK');
    expect((await fetch(new URL('/.well-known/oauth-protected-resource/mcp', url))).status).toBe(404);
  });

  test('a missing scope is answered in-band, and a read-only token only reads', async () => {
    const tokens = [
      { token: 'reader', subject: 'ana', scopes: ['tools:read'] },
      { token: 'viewer', subject: 'ana', scopes: BOTH, readOnly: true },
    ];
    const { url, rows, read, write } = await gateway({ auth: { tokens } });
    expect(await call(url, 'append', {}, { token: 'reader' })).toMatchObject({
      status: 200,
      result: { isError: true },
      envelope: { code: 'SCOPE_INSUFFICIENT', details: { scope: 'tools:write' } },
    });
    expect([await read('reader'), await read('viewer'), await write('viewer')]).toEqual(['OK', 'OK', 'READ_ONLY']);
    expect(rows()).toEqual([]);
  });

  test('tokens share their keys only when both organisation and subject agree', async () => {
    const holders = { first: ['acme', 'ana'], same: ['acme', 'ana'], org: ['beta', 'ana'], subject: ['acme', 'ben'] };
    const tokens = Object.entries(holders).map(([token, [org, subject]]) => ({ token, org, subject, scopes: BOTH }));
    const { url, rows } = await gateway({ auth: { tokens } });
    const replays = [];
    for (const { token } of tokens) replays.push((await call(url, 'append', {}, { token, key: 'k' })).replayed);
    expect(replays).toEqual([false, true, false, false]);
    expect(rows()).toHaveLength(3);
  });

  test("an organisation's plan, features, suspension and right to write decide its calls", async () => {
    const orgs = {
      pro: { plan: 'pro' },
      free: { plan: 'free' },
      extra: { plan: 'free', features: ['ledger'] },
      late: { plan: 'pro', suspended: true },
      trial: { plan: 'pro', writes: false },
    };
    const names = [...Object.keys(orgs), 'unlisted'];
    const { rows, read, write } = await gateway({
      auth: { tokens: names.map((org) => ({ token: org, org, subject: 'ana', scopes: BOTH })) },
      plans: { free: [], pro: ['ledger'] },
      orgs,
      tools: { append: { feature: 'ledger' } },
    });
    const outcomes = {};
    for (const org of names) outcomes[org] = [await read(org), await write(org)];
    expect(outcomes).toEqual({
      pro: ['OK', 'OK'],
      free: ['OK', 'ENTITLEMENT_LOCKED'],
      extra: ['OK', 'OK'],
      late: ['ORG_SUSPENDED', 'ORG_SUSPENDED'],
      trial: ['OK', 'NOT_PERMITTED'],
      unlisted: ['OK', 'ENTITLEMENT_LOCKED'],
    });
    expect(rows()).toHaveLength(2);
  });
});

describe('JWTs', () => {
  test('the official client follows a 401 to the metadata that names the issuer', async () => {
    const { url, issuer } = await withIssuer();
    const refused = await rpc(url, 'tools/list');
    expect(refused.status).toBe(401);
    const { resourceMetadataUrl, scope } = challengeOf(refused);
    expect(scope).toBe('tools:read tools:write');
    expect(resourceMetadataUrl).toEqual(new URL('/.well-known/oauth-protected-resource/mcp', url));
    const metadata = {
      resource: issuer.jwt.audience,
      authorization_servers: [issuer.jwt.issuer],
      scopes_supported: BOTH,
      bearer_methods_supported: ['header'],
    };
    expect(await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl })).toEqual(metadata);
    expect(await discoverOAuthProtectedResourceMetadata(url)).toEqual(metadata);
  });

  test('`publicUrl` is the base of the challenge and of `docsUrl`', async () => {
    const { url } = await withIssuer({ publicUrl: 'https://mcp.example.com' });
    const refused = await call(url, 'echo');
    expect(challengeOf(refused).resourceMetadataUrl.origin).toBe('https://mcp.example.com');
    expect(refused.envelope.docsUrl).toBe('https://mcp.example.com/docs/errors/auth-required');
  });

  test("another audience, issuer or key, or a missing claim, gets 401 and doesn't reach the tool", async () => {
    const { url, rows, issuer, write } = await withIssuer({ claims: { org: 'org_id' } });
    const sign = (claims, key) => issuer.sign({ org_id: 'acme', ...claims }, key);
    const stranger = await startIssuer();
    for (const [token, cause] of [
      [await sign({ aud: 'https://other.example.com/mcp' }), 'aud claim'],
      [await sign({ sub: undefined }), 'sub claim'],
      [await sign({ org_id: undefined }), 'org_id claim'],
      [await sign({ exp: undefined }), 'exp claim'],
      [await sign({ iss: stranger.jwt.issuer }), 'not valid'],
      [await sign({}, stranger.keys[0]), 'not signed'],
    ]) {
      const refused = await call(url, 'append', {}, { token });
      expect(refused, cause).toMatchObject({ status: 401, envelope: { code: 'AUTH_REQUIRED' } });
      expect(refused.envelope.message).toContain(cause);
      expect(challengeOf(refused).error).toBe('invalid_token');
    }
    expect({ rows: rows(), fetches: stranger.fetches }).toEqual({ rows: [], fetches: 0 });
    expect(await write(await sign({ aud: ['https://other.example.com', issuer.jwt.audience] }))).toBe('OK');
  });

  test('a token in use stops at its expiry, and its replacement finds its keys', async () => {
    const { systemClock } = await import('../../dist/runtime/clock.js');
    let ahead = 0;
    const now = () => Date.now() + ahead;
    const issuer = await startIssuer({ now });
    const { url, rows } = await gateway({ auth: { jwt: issuer.jwt } }, { clock: { ...systemClock, now } });
    const write = (token) => call(url, 'append', {}, { token, key: 'k' });
    const token = await issuer.sign();
    expect((await write(token)).envelope).toBeUndefined();
    ahead = 3_600_000;
    expect(await write(token)).toMatchObject({ status: 401, replayed: false, envelope: { code: 'AUTH_EXPIRED' } });
    expect((await write(await issuer.sign())).replayed).toBe(true);
    expect(rows()).toHaveLength(1);
  });

  test.each(['modern', 'legacy'])('a missing scope gets 403 with every scope to ask for (%s)', async (era) => {
    const { url, rows, issuer } = await withIssuer({ tools: { append: { scopes: ['tools:write', 'ledger'] } } });
    const refused = await call(url, 'append', {}, { token: await issuer.sign(), era });
    expect(refused).toMatchObject({ status: 403, envelope: { code: 'SCOPE_INSUFFICIENT', effect: 'none' } });
    const { error, scope, resourceMetadataUrl } = challengeOf(refused);
    expect({ error, scope }).toEqual({ error: 'insufficient_scope', scope: 'tools:write ledger' });
    expect(resourceMetadataUrl).toBeDefined();
    expect(rows()).toEqual([]);
    await call(url, 'append', {}, { token: await issuer.sign({ scope }), era });
    expect(rows()).toHaveLength(1);
  });

  test('claims give the organisation and make a token read-only', async () => {
    const claims = { org: 'tenant.id', readOnly: 'view_as' };
    const { rows, issuer, read, write } = await withIssuer({ claims, orgs: { late: { suspended: true } } });
    const viewer = await issuer.sign({ tenant: { id: 'acme' }, view_as: 'ben' });
    expect([await read(viewer), await write(viewer)]).toEqual(['OK', 'READ_ONLY']);
    expect(await write(await issuer.sign({ tenant: { id: 'late' } }))).toBe('ORG_SUSPENDED');
    expect(rows()).toEqual([]);
    expect(await write(await issuer.sign({ tenant: { id: 'acme' }, view_as: false }))).toBe('OK');
  });

  test('renamed scopes replace the defaults, and equivalents grant them', async () => {
    const scopes = { read: 'see', write: 'change', implies: { owner: ['editor'], editor: ['see', 'change'] } };
    const { issuer, read, write } = await withIssuer({ scopes });
    const may = async (scope) => {
      const token = await issuer.sign({ scope });
      return [await read(token), await write(token)];
    };
    expect(await may('tools:read tools:write')).toEqual(['SCOPE_INSUFFICIENT', 'SCOPE_INSUFFICIENT']);
    expect(await may('see')).toEqual(['OK', 'SCOPE_INSUFFICIENT']);
    expect(await may('change')).toEqual(['SCOPE_INSUFFICIENT', 'OK']);
    expect(await may('owner')).toEqual(['OK', 'OK']);
  });

  test('while the issuer is down, a JWT is told to retry and a static token works', async () => {
    const issuer = await startIssuer();
    const tokens = [{ token: 'static', subject: 'ben', scopes: BOTH }];
    const { url, rows, read, write } = await gateway({ auth: { jwt: issuer.jwt, tokens } });
    const token = await issuer.sign();
    issuer.outage = (response) => response.writeHead(503).end();
    const refused = await call(url, 'append', {}, { token });
    expect(refused.envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', retryable: true, effect: 'none' });
    expect(refused.status).not.toBe(401);
    expect(refused.headers['www-authenticate']).toBeUndefined();
    expect(await read('static')).toBe('OK');
    issuer.outage = undefined;
    await expect.poll(() => write(token)).toBe('OK');
    expect(rows()).toHaveLength(1);
  });
});
