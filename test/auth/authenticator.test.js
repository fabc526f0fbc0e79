import { validateHeaderValue } from 'node:http';
import * as fc from 'fast-check';
import { UnsecuredJWT } from 'jose';
import { describe, expect, test, vi } from 'vitest';
import { createAuthenticator } from '../../dist/auth/authenticator.js';
import { parseConfig } from '../../dist/config/parse.js';
import { BelayError } from '../../dist/errors/belay-error.js';
import { failure } from '../../dist/errors/failure.js';
import { startIssuer } from '../support/issuer.js';
import { manualClock } from '../support/manual-clock.js';

const MINUTE = 60_000;
const ana = { token: 'ana-token', subject: 'ana', org: 'acme', scopes: ['tools:read'] };

function setUp(config, { clock = manualClock(), authenticate } = {}) {
  const logger = { warn: vi.fn(), error: vi.fn() };
  const auth = createAuthenticator(parseConfig(config), { clock, logger, authenticate });
  return { auth, clock, logger, check: (token) => auth.authenticate(`Bearer ${token}`) };
}

async function withIssuer({ claims, authenticate } = {}) {
  const clock = manualClock();
  const issuer = await startIssuer({ now: clock.now });
  const context = setUp({ auth: { tokens: [ana], jwt: { ...issuer.jwt, claims } } }, { clock, authenticate });
  return { ...context, issuer, signed: async (...args) => context.check(await issuer.sign(...args)) };
}

describe('static tokens', () => {
  test('with no auth, everyone is the anonymous caller', () => {
    const { auth, check } = setUp({});
    expect(auth).toMatchObject({ required: false, metadata: undefined });
    expect(check('anything').caller.scopes).toBe('all');
  });

  test('a known token is answered at once, with the same caller', () => {
    const { auth, check } = setUp({ auth: { tokens: [ana] } });
    const { caller } = check(ana.token);
    expect(caller).toMatchObject({ subject: 'ana', org: 'acme', readOnly: false, canStepUp: false });
    expect(check(ana.token).caller).toBe(caller);
    expect(auth.authenticate(`bearer   ${ana.token} `).caller).toEqual(caller);
  });

  test.each([
    undefined,
    '',
    'Bearer',
    'Bearer ',
    'ana-token',
    'Basic ana-token',
    'Bearer ANA-TOKEN',
    'Bearer ana-token x',
  ])('the header %j is refused', (header) => {
    const { auth } = setUp({ auth: { tokens: [ana] } });
    expect(auth.authenticate(header).failure).toMatchObject({ code: 'AUTH_REQUIRED', status: 401 });
  });

  test("a token's hash is not a token, and an empty list admits nobody", () => {
    const { sha256 } = parseConfig({ auth: { tokens: [ana] } }).auth.tokens[0];
    const { check } = setUp({ auth: { tokens: [{ sha256, subject: 'ana' }] } });
    expect(check(ana.token).caller.subject).toBe('ana');
    expect(check(sha256).failure.status).toBe(401);
    expect(setUp({ auth: { tokens: [] } }).check(ana.token).failure.status).toBe(401);
  });

  test('a token in use expires on time', async () => {
    const { check, clock } = setUp({ auth: { tokens: [{ ...ana, expires: '2027-01-01T01:01:00+01:00' }] } });
    await clock.advance(MINUTE - 1);
    expect(check(ana.token).caller).toBeDefined();
    await clock.advance(1);
    expect(check(ana.token).failure.code).toBe('AUTH_EXPIRED');
  });

  test('a caller is its organisation and subject, whatever they hold', () => {
    const pairs = [
      ['a', 'b:c'],
      ['a:b', 'c'],
      [undefined, 'c'],
      ['null', 'c'],
      [undefined, 'anonymous'],
      ['a', 'b:c'],
    ];
    const { check } = setUp({
      auth: { tokens: pairs.map(([org, subject], index) => ({ token: `t${index}`, org, subject })) },
    });
    const callers = pairs.map((_, index) => check(`t${index}`).caller);
    expect(new Set(callers.map(({ id }) => id)).size).toBe(5);
    expect(callers[5].id).toBe(callers[0].id);
    expect(new Set(callers.map(({ tokenId }) => tokenId)).size).toBe(6);
  });

  test('implied scopes are followed through chains and cycles', () => {
    const implies = { a: ['b'], b: ['c', 'a'], c: ['c'], d: ['a'] };
    const { check } = setUp({ auth: { tokens: [{ ...ana, scopes: ['a', 'constructor'] }] }, scopes: { implies } });
    expect(check(ana.token).caller.scopes).toEqual(new Set(['a', 'b', 'c', 'constructor']));
  });
});

describe('JWTs', () => {
  test.each(['RS256', 'PS256', 'ES384', 'EdDSA'])(
    'a token signed with %s is accepted, then answered at once',
    async (alg) => {
      const { issuer, check } = await withIssuer();
      const token = await issuer.sign({}, await issuer.addKey(alg));
      const { caller } = await check(token);
      expect(caller).toMatchObject({ subject: 'ana', scopes: new Set(['tools:read', 'tools:write']), canStepUp: true });
      expect(check(token).caller).toBe(caller);
    },
  );

  test('scopes are read from scope or scp, as text or a list', async () => {
    const { signed } = await withIssuer();
    for (const claims of [{ scope: 'a  b' }, { scope: ['a', 'b'] }, { scp: 'a b' }, { scp: ['a', 'b'] }]) {
      expect((await signed({ scope: undefined, ...claims })).caller.scopes).toEqual(new Set(['a', 'b']));
    }
    expect((await signed({ scope: undefined })).caller.scopes).toEqual(new Set());
  });

  test('configured claims give the organisation and read-only', async () => {
    const org = 'https://example.com/org';
    const { signed, check } = await withIssuer({ claims: { org, readOnly: 'act.sub' } });
    expect((await signed({ [org]: 'acme' })).caller).toMatchObject({ id: check(ana.token).caller.id, readOnly: false });
    expect((await signed({ [org]: 7, act: { sub: 'support' } })).caller).toMatchObject({ org: '7', readOnly: true });
    expect((await signed({ [org]: 'acme', act: { sub: false } })).caller.readOnly).toBe(false);
    for (const value of [undefined, '', ['a', 'b'], 2 ** 63])
      expect((await signed({ [org]: value })).failure.status).toBe(401);
  });

  test('a wrong or missing claim gets 401', async () => {
    const { signed, clock } = await withIssuer();
    const now = clock.now() / 1000;
    const wrong = [
      { iss: 'other' },
      { aud: 'other' },
      { aud: undefined },
      { exp: undefined },
      { sub: undefined },
      { nbf: now + 600 },
    ];
    for (const claims of wrong)
      expect((await signed(claims)).failure?.code, Object.keys(claims)[0]).toBe('AUTH_REQUIRED');
    for (const exp of [now, now - 600]) expect((await signed({ exp })).failure.code).toBe('AUTH_EXPIRED');
    expect((await signed({ nbf: now + 5 })).caller).toBeDefined();
  });

  test("only the issuer's asymmetric keys sign", async () => {
    const { issuer, signed, check } = await withIssuer();
    const { kid, jwk } = issuer.keys[0];
    await issuer.addKey();
    const unpublished = issuer.keys.pop();
    const secret = { alg: 'HS256', kid, privateKey: Buffer.from(JSON.stringify(jwk)) };
    const unsigned = new UnsecuredJWT({
      iss: issuer.jwt.issuer,
      aud: issuer.jwt.audience,
      sub: 'ana',
      exp: 2 ** 32,
    }).encode();
    const answers = [
      await signed({}, unpublished),
      await signed({}, { ...unpublished, kid }),
      await signed({}, secret),
      await check(unsigned),
      await check('a.b.c'),
    ];
    expect(answers.map((answer) => answer.failure?.code)).toEqual(Array(5).fill('AUTH_REQUIRED'));
  });

  test('a token that names no key is tried against each', async () => {
    const { issuer, signed } = await withIssuer();
    expect((await signed({}, { ...(await issuer.addKey()), kid: undefined })).caller).toBeDefined();
  });

  test('a remembered token expires on time', async () => {
    const { issuer, check, clock } = await withIssuer();
    const token = await issuer.sign({ exp: clock.now() / 1000 + 60 });
    expect((await check(token)).caller).toBeDefined();
    await clock.advance(MINUTE);
    expect((await check(token)).failure.code).toBe('AUTH_EXPIRED');
  });

  test('a new key works after a second, and a withdrawn one stops within five minutes', async () => {
    const { issuer, signed, check, clock } = await withIssuer();
    await signed();
    await clock.advance(1000);
    const old = await issuer.sign({ sub: 'bo' });
    expect((await signed({}, await issuer.addKey())).caller).toBeDefined();
    issuer.keys.shift();
    await clock.advance(4 * MINUTE);
    expect((await check(old)).caller).toBeDefined();
    await clock.advance(MINUTE);
    expect((await check(old)).failure.code).toBe('AUTH_REQUIRED');
  });

  test('many tokens, and unknown keys, cause one fetch', async () => {
    const { issuer, signed } = await withIssuer();
    await Promise.all(Array.from({ length: 20 }, (_, index) => signed({}, { ...issuer.keys[0], kid: `key-${index}` })));
    expect(issuer.fetches).toBe(1);
  });

  test.each([
    ['a 500', (response) => response.writeHead(500).end()],
    ['a page of HTML', (response) => response.end('<html>')],
    ['a dropped connection', (response) => response.destroy()],
  ])("%s in place of the keys is not the caller's 401", async (_, outage) => {
    const { issuer, signed, check, clock, logger } = await withIssuer();
    issuer.outage = outage;
    for (const _ of [1, 2])
      expect((await signed()).failure).toMatchObject({ status: 502, retryable: true, effect: 'none' });
    expect(logger.warn).toHaveBeenCalledOnce();
    expect(check(ana.token).caller).toBeDefined();
    issuer.outage = undefined;
    await clock.advance(1000);
    expect((await signed()).caller).toBeDefined();
  });
});

describe("an application's own authenticate", () => {
  test('is asked each time, about the tokens that the config does not know', async () => {
    const authenticate = vi.fn(async (token) => (token === 'db' ? { subject: 42, scopes: ['a'] } : null));
    const { check, signed } = await withIssuer({ authenticate });
    await Promise.all([check(ana.token), signed(), signed({ aud: 'other' })]);
    expect(authenticate).not.toHaveBeenCalled();
    expect((await check('db')).caller).toMatchObject({ subject: '42', scopes: new Set(['a']), canStepUp: false });
    authenticate.mockResolvedValue(undefined);
    expect((await check('db')).failure.code).toBe('AUTH_REQUIRED');
  });

  test('makes a token required, and its faults admit nobody and leak nothing', async () => {
    const answer = async (authenticate) => (await setUp({}, { authenticate }).check('t')).failure;
    expect(setUp({}, { authenticate: () => null }).auth.authenticate(undefined).failure.status).toBe(401);
    expect((await answer(() => Promise.reject(new BelayError('AUTH_EXPIRED')))).code).toBe('AUTH_EXPIRED');
    for (const faulty of [() => Promise.reject(new Error('hunter2')), () => true, () => ({ subject: 'a', org: {} })]) {
      expect(await answer(faulty)).toMatchObject({
        code: 'INTERNAL',
        effect: 'none',
        message: expect.not.stringContaining('hunter2'),
      });
    }
  });
});

test('a challenge is a valid header whatever the failure says', async () => {
  const { auth } = setUp({ auth: { tokens: [ana] } });
  await fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), fc.string({ unit: 'binary' }), (message, scope) => {
      const header = auth.challenge(failure('SCOPE_INSUFFICIENT', message, { details: { scope } }), 'http://localhost');
      validateHeaderValue('www-authenticate', header);
      expect(header).toMatch(/^Bearer error="insufficient_scope"(, \w+="[^"\\]*"){3}$/);
    }),
    { seed: 3 },
  );
});
