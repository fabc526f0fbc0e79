import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultServerSettings, parseConfig, parsePolicy } from '../../dist/config/parse.js';
import { refusal, setEnv } from '../support/config-files.js';

const baseDir = resolve('/srv/app');
const parse = (input, options) => parseConfig(input, { baseDir, ...options });
const refused = (input) => refusal(() => parse(input));
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const ana = { token: 'ana-token', subject: 'ana', scopes: ['tools:read'] };

test('an empty config has the documented defaults', () => {
  expect(parse({})).toMatchObject({
    listen: { host: '127.0.0.1', port: 7420 },
    store: { type: 'sqlite', path: join(baseDir, 'belay.db'), maxStoredBytes: 2 ** 28, auditRetentionMs: 30 * 864e5 },
    dialect: 'belay',
    auth: undefined,
    scopes: { read: 'tools:read', write: 'tools:write' },
    maxRequestBytes: 2 ** 23,
    maxCalls: 2000,
    sessions: { idleMs: 1_800_000, max: 10_000 },
    drainMs: 30_000,
    log: { level: 'info' },
    warnings: [],
  });
  expect(defaultServerSettings('local')).toEqual({
    name: 'local',
    maxInstances: 100,
    idleMs: 600_000,
    queue: 100,
    breaker: { failures: 5, cooldownMs: 5000 },
    roots: false,
    startTimeoutMs: 60_000,
  });
});

test('with no folder, the store is in the state folder', () => {
  setEnv({ XDG_STATE_HOME: baseDir });
  expect(parseConfig({}).store.path).toBe(join(baseDir, 'belay/belay.db'));
});

test('every top-level setting reaches the config', () => {
  const config = parse({
    listen: { host: '[::1]', port: '81' },
    store: {
      url: 'rediss://cache:6380',
      maxStored: '1GB',
      prefix: 'p',
      ca: 'ca.pem',
      acceptVolatile: true,
      replicas: 1,
    },
    dialect: 'aeris',
    auth: { tokens: [{ ...ana, org: 7, readOnly: 'yes', expires: '2030-01-01' }] },
    scopes: { read: 'r', write: 'w', implies: { w: ['r'] } },
    plans: { pro: ['exports'] },
    orgs: { 7: { plan: 'pro', features: ['beta'], suspended: true, writes: false } },
    limits: [{ rate: '5/10s', per: 'org' }, { rate: '30/h' }],
    allowedOrigins: ['HTTPS://App.example.com:443/'],
    allowedHosts: ['MCP.example.com'],
    publicUrl: 'https://mcp.example.com/base/',
    maxRequest: 1024,
    maxCalls: 3,
    sessions: { idle: '1h', max: 4 },
    drain: 0,
    admin: { sha256: sha256('root').toUpperCase() },
    log: { level: 'warn' },
    audit: { retention: '1d' },
  });
  expect(config).toEqual({
    listen: { host: '::1', port: 81 },
    store: {
      type: 'redis',
      url: 'rediss://cache:6380',
      maxStoredBytes: 1e9,
      auditRetentionMs: 864e5,
      prefix: 'p',
      ca: join(baseDir, 'ca.pem'),
      acceptVolatile: true,
      replicas: 1,
    },
    dialect: 'aeris',
    servers: [],
    auth: {
      tokens: [
        {
          sha256: sha256('ana-token'),
          subject: 'ana',
          org: '7',
          scopes: ['tools:read'],
          readOnly: true,
          expiresAt: Date.UTC(2030, 0),
        },
      ],
    },
    scopes: { read: 'r', write: 'w', implies: new Map([['w', ['r']]]) },
    plans: new Map([['pro', ['exports']]]),
    orgs: new Map([['7', { plan: 'pro', features: ['beta'], suspended: true, writes: false }]]),
    limits: [
      { limit: 5, windowMs: 10_000, per: 'org' },
      { limit: 30, windowMs: 3_600_000, per: 'caller' },
    ],
    defaults: {},
    tools: new Map(),
    allowedOrigins: ['https://app.example.com'],
    allowedHosts: ['mcp.example.com'],
    publicUrl: 'https://mcp.example.com/base',
    maxRequestBytes: 1024,
    maxCalls: 3,
    sessions: { idleMs: 3_600_000, max: 4 },
    drainMs: 0,
    admin: { sha256: sha256('root') },
    log: { level: 'warn' },
    warnings: [],
  });
});

test('every setting of a server reaches the config', () => {
  const same = {
    prefix: 'f',
    isolation: 'caller',
    maxInstances: 2,
    concurrency: 3,
    queue: 0,
    roots: true,
    failureWhen: { ok: false },
  };
  const { servers } = parse({
    servers: {
      files: {
        ...same,
        command: 'node',
        args: ['a', 1],
        env: { A: true },
        cwd: 'sub',
        idle: '1s',
        startTimeout: '2s',
        breaker: { cooldown: '3s' },
      },
      off: { command: 'node', enabled: false },
      old: { type: 'sse', url: 'https://example.com/sse', headers: { 'X-Key': 'k' }, breaker: 'off', prefix: false },
      local: { concurrency: 1 },
    },
  });
  expect(servers).toHaveLength(3);
  expect(servers[0]).toEqual({
    ...same,
    name: 'files',
    keyScope: 'files',
    idleMs: 1000,
    startTimeoutMs: 2000,
    breaker: { failures: 5, cooldownMs: 3000 },
    transport: { type: 'stdio', command: 'node', args: ['a', '1'], env: { A: 'true' }, cwd: join(baseDir, 'sub') },
  });
  expect(servers[1]).toMatchObject({
    breaker: undefined,
    prefix: '',
    transport: { type: 'sse', url: 'https://example.com/sse', headers: { 'X-Key': 'k' } },
  });
  expect(servers[2]).toMatchObject({ name: 'local', concurrency: 1, transport: undefined });
});

test.each([
  [{ timeout: '1.5 Minutes' }, { timeoutMs: 90_000 }],
  [
    { maxTimeout: '2h', grace: '0s', replay: '7d' },
    { maxTimeoutMs: 7_200_000, graceMs: 0, replayMs: 7 * 864e5 },
  ],
  [{ maxResult: '256 KiB' }, { maxResultBytes: 262_144 }],
  [{ rateLimit: '10 per second' }, { rateLimit: { limit: 10, windowMs: 1000, per: 'caller' } }],
  [{ rateLimit: { rate: '1/2min', per: 'token' } }, { rateLimit: { limit: 1, windowMs: 120_000, per: 'token' } }],
  [{ rateLimit: 'off', timeout: undefined }, { rateLimit: null }],
])('the policy %j', (input, settings) => {
  expect(parsePolicy(input, 'tool')).toStrictEqual(settings);
});

test.each([
  [{ defaults: { timeout: 30 } }, 'defaults.timeout: A bare number is ambiguous'],
  [{ defaults: { timeout: '0s' } }, 'longer than zero'],
  [{ defaults: { timeout: '1,5s' } }, 'Expected a duration'],
  [{ defaults: { maxResult: '8M' } }, 'Expected a size'],
  [{ defaults: { rateLimit: 60 } }, 'Expected a rate'],
  [{ defaults: { rateLimit: '0/min' } }, 'at least 1 call'],
  [
    { defaults: { rateLimit: { rate: '1/s', pre: 'org' } } },
    'defaults.rateLimit.pre: Unknown key. Did you mean "per"?',
  ],
  [{ defaults: { rate_limit: '1/s' } }, 'Did you mean "rateLimit"?'],
  [{ defaults: { timeoutMs: 5 } }, 'Did you mean "timeout"?'],
  [{ defaults: { idempotency: 'requried' } }, 'Did you mean "required"?'],
  [{ defaults: { scopes: null } }, 'defaults.scopes: Empty.'],
  [{ defaults: { scopes: ['a,b'] } }, 'defaults.scopes[0]: Expected one scope'],
  [{ tools: { '{a,b}': {} } }, 'not brackets or braces'],
  [{ listen: { port: 70_000 } }, 'from 0 to 65535'],
  [{ listen: { host: 'localhost:80' } }, 'no scheme or port'],
  [{ store: 'belay.db' }, 'sqlite:FILE'],
  [{ store: null }, 'store: Empty.'],
  [{ store: { urll: 'memory' } }, 'Did you mean "url"?'],
  [{ servers: { a: { command: 'x', url: 'https://example.com' } } }, 'not both'],
  [{ servers: { a: { command: 'x', headers: {} } } }, 'servers.a.headers: Applies only'],
  [{ servers: { a: { command: 'x', type: 'http' } } }, 'servers.a.type'],
  [{ servers: { a: { url: 'localhost:3000' } } }, 'starts with http://'],
  [{ servers: { a: { url: 'https://example.com', headers: { A: 'x\r\nB: y' } } } }, 'one line'],
  [{ auth: { tokens: [{ subject: 'a' }] } }, 'either `token` or `sha256`'],
  [{ auth: { tokens: [{ token: 'a' }] } }, 'auth.tokens[0].subject: Missing.'],
  [{ auth: { tokens: [{ ...ana, token: '' }] } }, 'auth.tokens[0].token: Empty.'],
  [{ auth: { tokens: [{ ...ana, expires: '2030-01-01T12:00' }] } }, 'without a zone'],
  [{ auth: { tokens: [{ ...ana, expires: '2030-02-30' }] } }, 'Expected a date'],
  [{ auth: { tokens: [{ ...ana, expires: '01/02/2030' }] } }, 'Expected a date'],
  [{ auth: { tokens: [ana, { ...ana, subject: 'bo' }] } }, 'The same token as auth.tokens[0]'],
  [{ auth: { tokens: [ana] }, admin: { token: ana.token } }, 'cannot also be the `admin` token'],
  [{ plans: { premium: [] }, orgs: { a: { plan: 'premum' } } }, 'Did you mean "premium"?'],
  [{ allowedOrigins: ['*'] }, 'Wildcards'],
  [[], 'Expected a mapping'],
])('%j is refused', (input, message) => {
  expect(refused(input)).toContain(message);
});

test.each([[null], [''], [{}], [[]], [false], ['off'], [{ jwt: null }], [{ token: 'x' }]])(
  '`auth: %j` does not admit everyone',
  (auth) => expect(refused({ auth })).toMatch(/auth[.:]/),
);

test.each([[[]], [null]])('`tokens: %j` is auth that admits nobody', (tokens) => {
  expect(parse({ auth: { tokens } })).toMatchObject({
    auth: { tokens: [] },
    warnings: [expect.stringContaining('refused')],
  });
});

test.each(['0.0.0.0', '::', '127.0.0.1.example.com'])('the host %s needs a decision on auth', (host) => {
  const listen = { host };
  expect(refused({ listen })).toContain('`auth: none`');
  expect(parse({ listen, auth: 'none' }).auth).toBeUndefined();
  expect(parse({ listen, auth: { tokens: [ana] } }).listen.host).toBe(host);
  expect(parse({ listen }, { authenticated: true }).listen.host).toBe(host);
});

test('no message repeats a value', () => {
  const secret = 'hunter2 secret';
  const message = refused({
    store: `redis:/:${secret}@host`,
    dialect: secret,
    servers: { a: { url: 'https://me:hunter2@example.com', headers: { A: `${secret}\nx` } } },
    auth: { tokens: [{ token: secret, sha256: secret, 'token:hunter2': null }] },
  });
  expect(message).toContain('mistakes');
  expect(message).not.toContain('hunter2');
});

test("a tool's mistakes name the tool", () => {
  expect(refusal(() => parsePolicy({ knd: 'read' }, 'ticket_create'))).toBe(
    'ticket_create.knd: Unknown key. Did you mean "kind"?',
  );
});

test('any value in any place is accepted, or refused with a ConfigError', async () => {
  const places = [
    ...'listen store servers auth scopes plans orgs limits defaults tools admin publicUrl'
      .split(' ')
      .map((key) => (value) => ({ [key]: value })),
    (value) => ({ servers: { a: value, b: { command: value, breaker: value, type: value, url: value } } }),
    (value) => ({ auth: { tokens: [value, { token: value, expires: value }], jwt: { jwks: value } } }),
  ];
  await fc.assert(
    fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), (place, value) => {
      expect(refusal(() => parse({ ...place(value), maxCalls: 0 }))).toContain('maxCalls');
    }),
    { seed: 1, numRuns: 500 },
  );
});
