import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createAuthenticator } from '../../dist/auth/authenticator.js';
import { loadConfig } from '../../dist/config/load.js';
import { systemClock } from '../../dist/runtime/clock.js';
import { sha256 } from '../../dist/runtime/sha256.js';
import { belay } from '../support/belay.js';
import { saved, setEnv } from '../support/config-files.js';
import { scratch } from '../support/scratch.js';

test('init writes a file that check accepts, and never overwrites one', async () => {
  const cwd = scratch();
  expect(await belay(['check'], { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining('belay init') });
  expect((await belay(['init'], { cwd })).code).toBe(0);
  const file = join(cwd, 'belay.yaml');
  const text = readFileSync(file, 'utf8');
  expect(await belay(['check'], { cwd })).toMatchObject({ code: 0, stderr: expect.stringContaining('no servers') });
  expect(await belay(['init', '--', 'node'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already exists'),
  });
  expect(readFileSync(file, 'utf8')).toBe(text);

  setEnv({ CRM_TOKEN: 't' });
  expect(loadConfig({ file: saved('belay.yaml', text.replace(/^#(?! yaml)/gm, '')) }).servers).toHaveLength(2);
});

test.each(['sub/belay.yaml', 'belay.json'])("init keeps a command's words and folder in %s", async (name) => {
  const cwd = scratch();
  const words = ['--url', 'a: b # c', '007', 'null', '', '*', 'two\nlines', '${1}', '$${X}'];
  expect((await belay(['init', '-c', name, '--', 'node', ...words, '${KEY}'], { cwd })).stdout).toContain(
    'variables: KEY.',
  );
  setEnv({ KEY: 'k' });
  expect(loadConfig({ file: join(cwd, name) }).servers).toMatchObject([
    { name: 'default', transport: { command: 'node', args: [...words, 'k'], cwd } },
  ]);
});

test('init takes a URL, and writes nothing for a bad one', async () => {
  const cwd = scratch();
  expect(await belay(['init', '--url', 'example.com'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--url:'),
  });
  expect(existsSync(join(cwd, 'belay.yaml'))).toBe(false);
  await belay(['init', '--url', 'https://example.com/mcp'], { cwd });
  expect(loadConfig({ file: join(cwd, 'belay.yaml') }).servers[0].transport.url).toBe('https://example.com/mcp');
});

test('init --from gives the same servers, with their variables unexpanded', async () => {
  const cwd = scratch();
  const from = saved('desktop.json', {
    mcpServers: {
      files: { command: ['node', 'server.js'], cwd: 'sub', environment: { KEY: '${KEY}' }, timeout: 600 },
      crm: { type: 'remote', url: '${CRM_URL}' },
      asks: { command: 'node', args: ['${input:api-key}'] },
      off: { command: 'gone', disabled: true },
      bad: { url: 'nowhere' },
    },
  });
  const before = readFileSync(from, 'utf8');
  const { stdout, stderr } = await belay(['init', '--from', from], { cwd, env: { ...process.env, KEY: 'hunter2' } });
  expect(stdout).toContain('KEY, CRM_URL, API_KEY');
  expect(stderr).toMatch(/files\.timeout.*\n.*bad\.url/);
  const file = join(cwd, 'belay.yaml');
  expect(readFileSync(file, 'utf8')).toMatch(/KEY: \$\{KEY\}[\s\S]*enabled: false/);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(readFileSync(from, 'utf8')).toBe(before);

  setEnv({ KEY: 'k', CRM_URL: 'https://example.com', API_KEY: 'a' });
  const transports = (file) => loadConfig({ file }).servers.map((server) => server.transport);
  expect(transports(file)).toEqual([...transports(from), expect.objectContaining({ args: ['a'] })]);
});

test('check summarises without secrets, and creates nothing', async () => {
  const cwd = scratch();
  saved(
    'belay.yaml',
    `store: redis://:hunter2@127.0.0.1:1
servers:
  a: { command: node, args: [hunter2], env: { A: hunter2 } }
  b: { url: "http://127.0.0.1:1/hunter2?key=hunter2" }
auth: { tokens: [{ token: hunter2, subject: ana, scopes: [x] }] }`,
    cwd,
  );
  const { code, stdout, stderr } = await belay(['check'], { cwd });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/is valid[\s\S]*1 token[\s\S]*a: node[\s\S]*b: http/);
  expect(stdout).not.toContain('hunter2');
});

test('check reports commands and folders that are not there', async () => {
  const file = saved(
    'belay.yaml',
    `servers:
  a: { command: belay-no-such-program }
  b: { command: node server.js hunter2 }
  c: { command: node, cwd: nowhere }
  d: { command: ./belay.yaml }
  e: { command: node, env: { PATH: /nowhere } }`,
  );
  const { code, stderr } = await belay(['check', '-c', file]);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /:2: .*"belay-no-such-program" was not found.*\n.*:3: .*`args`.*\n.*:4: .*no folder.*\n.*:5: .*executable.*\n.*:6: .*PATH/,
  );
  expect(stderr).not.toContain('hunter2');
});

test('token create prints a token once, with an entry that admits it', async () => {
  const options = ['--subject', 'ana: #1', '--org', '007', '--scopes', 'a,b', 'c', '--read-only', '--expires', '1h'];
  const { stdout } = await belay(['token', 'create', ...options]);
  const tokens = stdout.match(/belay_[\w-]{43}/g);
  expect(tokens).toHaveLength(1);
  const config = loadConfig({ file: saved('belay.yaml', stdout.slice(stdout.indexOf('auth:'))) });
  expect(config.auth.tokens[0].expiresAt - Date.now()).toBeCloseTo(3_600_000, -6);
  expect(createAuthenticator(config, { clock: systemClock }).authenticate(`Bearer ${tokens[0]}`).caller).toMatchObject({
    subject: 'ana: #1',
    org: '007',
    scopes: new Set(['a', 'b', 'c']),
    readOnly: true,
  });
});

test('token create --json, for separate callers and for the admin', async () => {
  const create = async (...options) => JSON.parse((await belay(['token', 'create', '--json', ...options])).stdout);
  const [one, two, admin] = await Promise.all([create(), create('--read-only'), create('--admin')]);
  expect(one.entry).toMatchObject({ sha256: sha256(one.token), scopes: ['tools:read', 'tools:write'] });
  expect(two.entry.scopes).toEqual(['tools:read']);
  expect(one.entry.subject).not.toBe(two.entry.subject);
  expect(admin.entry).toEqual({ sha256: sha256(admin.token) });
});

test.each([
  [['--expires', '30'], 'Expected a duration'],
  [['--expires', '2001-01-01'], 'has passed'],
  [['--admin', '--expires', '1d'], 'cannot be used with'],
])('token create %j makes no token', async (options, message) => {
  expect(await belay(['token', 'create', ...options])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
