import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../dist/config/load.js';
import { refusal, saved, setEnv } from '../support/config-files.js';
import { scratch } from '../support/scratch.js';

const load = (text, name = 'belay.yaml', options = {}) => loadConfig({ file: saved(name, text), ...options });
const refused = (...args) => refusal(() => load(...args)).replace(/\S+[/\\](belay\.)/g, '$1');

const YAML = 'listen:\n  port: 81\nservers:\n  é:\n    url: https://example.com/a//b\n';
const JSONC =
  '// Mine\n{\n\t"listen": {"port": 81,}, /* here */\n\t"servers": {"é": {"url": "https://example.com/a//b"},},\n}';

test.each([
  ['belay.yaml', YAML],
  ['belay.yaml', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
  ['belay.yaml', YAML.replaceAll('\n', '\r')],
  ['belay.yaml', `---\n${YAML.replaceAll(': ', ':\t')}tools:\n#  a: {}\n`],
  ['belay.json', `\ufeff${JSONC.replaceAll('\n', '\r\n')}`],
  ['belay.yaml', JSONC],
  ['belay', JSONC],
])('%s saved as %j', (name, text) => {
  expect(load(text, name)).toMatchObject({
    listen: { port: 81 },
    servers: [{ name: 'é', transport: { type: 'http', url: 'https://example.com/a//b' } }],
  });
});

test('every mistake is reported at once, in order, with its line', () => {
  const text = `listen: { host: 0.0.0.0 }
servers:
  files:
    comand: node
  crm:
    url: \${BELAY_TEST_UNSET}
defaults:
  timeout: 30
  grace: 1s
  grace: 2s
dialect: aeirs
`;
  expect(refused(text).split('\n  ')).toEqual([
    'The config has 7 mistakes:',
    'belay.yaml:1: listen.host: Other machines can reach this host. Add `auth`, or `auth: none` to admit everyone.',
    'belay.yaml:3: servers.files: Give `command` or `url`.',
    'belay.yaml:4: servers.files.comand: Unknown key. Did you mean "command"?',
    'belay.yaml:6: servers.crm.url: The environment variable BELAY_TEST_UNSET is not set.',
    'belay.yaml:8: defaults.timeout: A bare number is ambiguous: seconds or milliseconds? Add a unit, as in 30s or 500ms.',
    'belay.yaml:10: defaults.grace: This key is given twice.',
    'belay.yaml:11: dialect: Not a valid choice. Did you mean "aeris"?',
  ]);
});

test.each([
  ['belay.yaml', 'listen:\n\tport: 1', ':2: Not valid YAML. A tab'],
  ['belay.yaml', 'tools:\n  *_delete: { enabled: false }', ':2: Not valid YAML.'],
  ['belay.yaml', 'admin: { token: ${hunter2} }', 'put quotes around "${VAR}"'],
  ['belay.yaml', 'admin:\n  token: *hunter2', 'Put quotes'],
  ['belay.yaml', 'admin:\n  token: !hunter2', 'Put quotes'],
  ['belay.yaml', 'admin:\n  token: "\\Uhunter2"', 'backslash'],
  ['belay.yaml', 'admin: { token:hunter2 }', 'a colon and a space'],
  ['belay.yaml', 'admin:\n  token: a${hunter2!}', 'Not a variable'],
  ['belay.yaml', 'drain: 1s\n---\nauth: none', 'second document'],
  ['belay.yaml', 'auth:\n#  tokens: []', ':1: auth: Empty.'],
  ['belay.yaml', 'orgs: { __proto__: { suspended: true } }', 'reserved'],
  ['belay.yaml', '# Nothing\n', 'no settings'],
  ['belay.json', '', 'no settings'],
  ['belay.json', '{\n"drain": "1s"\n"auth": "none"}', ':3: Not valid JSON: comma expected'],
  ['belay.json', '{"admin": {"token": hunter2}}', 'double quotes'],
  ['belay.json', '{"store": "sqlite:C:\\Users"}', 'backslash twice'],
  ['belay.json', '{"auth": {"tokens": []},\n"auth": "none"}', ':2: auth: This key is given twice.'],
  ['belay.json', '{"limits": [\n{"rate": "1/s"},\n{"rate": 1}]}', ':3: limits[1].rate'],
  ['belay.yaml', '```yaml\ndrain: 1s\n```', 'Markdown fence'],
  ['belay.json', '```json\n{}\n```', 'Markdown fence'],
  ['belay.yaml', 'drain: 1s\nstore:\u00a0memory\ndialect: belay', 'no-break'],
  ['belay.yaml', 'listen:\n\u00a0\u00a0port: 1', 'no-break'],
  ['belay.json', '{"admin": {"token": “hunter2”}}', 'curly quotes'],
  ['belay.yaml', 'defaults:\n  rate limit: 5/s', ':2: defaults.rate: Unknown key. Did you mean "rateLimit"?'],
  ['belay.yaml', 'admin: { token hunter2 }', 'admin.token: Unknown key.'],
  ['belay.yaml', 'maxCalls: 2.000', 'a whole number'],
  ['belay.yaml', 'maxRequest: 64.000', 'a size'],
  ['belay.json', Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
  ['belay.yaml', Buffer.from('orgs: { é: {} }', 'latin1'), 'not UTF-8'],
])('%s holding %j is refused, and no secret is shown', (name, text, cause) => {
  const message = refused(text, name);
  expect(message).toContain(cause);
  expect(message).not.toContain('hunter2');
});

test('files that are missing, huge, deep or endless are refused', () => {
  expect(refusal(() => loadConfig({ file: join(scratch(), 'none.yaml') }))).toContain('no such file');
  expect(refusal(() => loadConfig({ file: scratch() }))).toContain('a folder');
  expect(refused(Buffer.alloc(2 ** 24 + 1, ' '))).toContain('16 MiB');
  for (const name of ['belay.json', 'belay.yaml']) {
    for (const depth of [200, 20_000])
      expect(refused(`${'['.repeat(depth)}${']'.repeat(depth)}`, name)).toContain('too deeply');
  }
  expect(refused('tools: &a { b: *a }')).toContain('Not valid YAML');
  const doubling = Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`);
  expect(refused(['a0: &a0 x', ...doubling].join('\n'))).toContain('aliases');
});

test('values that look like numbers stay as they were typed', () => {
  const config = load(`servers:
  a: { command: x, args: [007, 1.10, 12345678901234567891, 1e3, True, 8080], failureWhen: { ok: False } }
orgs: { 007: { suspended: True } }`);
  expect(config.servers[0].transport.args).toEqual(['007', '1.10', '12345678901234567891', '1e3', 'True', '8080']);
  expect(config.servers[0].failureWhen).toEqual({ ok: false });
  expect(config.orgs.get('007').suspended).toBe(true);
  const json = load('{"servers": {"a": {"command": "x", "env": {"ID": 12345678901234567891}}}}', 'belay.json');
  expect(json.servers[0].transport.env.ID).toBe('12345678901234567891');
});

test('whole numbers may end in .0, and `memory` may have capitals', () => {
  expect(load('{"maxCalls": 4.0, "maxRequest": 4096.0, "store": "Memory"}', 'belay.json')).toMatchObject({
    maxCalls: 4,
    maxRequestBytes: 4096,
    store: { type: 'memory' },
  });
});

test('anchors and merge keys work', () => {
  const { tools } = load('tools:\n  a: &slow { timeout: 5s, queue: 1 }\n  b: { <<: *slow, queue: 2 }');
  expect(tools.get('b')).toEqual({ timeoutMs: 5000, queue: 2 });
});

test('a variable is expanded once, and stays a value', () => {
  const odd = 'x"], evil: 1 #\n${PORT} $&';
  setEnv({ ODD: odd, PORT: '81', BLANK: '' });
  const config = load(`listen: { port: "\${PORT}" }
servers:
  a: { command: x, args: ["\${ODD}", "\${env:PORT}", "\${BLANK:-b}", "\${BELAY_TEST_UNSET:-}", "$\${PORT}", $PORT] }
  b: { command: "\${BELAY_TEST_UNSET}", enabled: false }`);
  expect(config.listen.port).toBe(81);
  expect(config.servers.map((server) => server.transport.args)).toEqual([[odd, '81', 'b', '', '${PORT}', '$PORT']]);
});

test("paths start from the file's folder", () => {
  const file = saved(
    'belay.yaml',
    'store: sqlite:data/x.db\nservers: { a: { command: x, envFile: .env, env: { B: own } } }',
  );
  saved('.env', '\ufeffA="1 2"\r\nB=file\r\n', dirname(file));
  const { store, servers } = loadConfig({ file });
  expect(store.path).toBe(join(dirname(file), 'data/x.db'));
  expect(servers[0].transport).toMatchObject({ cwd: dirname(file), env: { A: '1 2', B: 'own' } });
});

test('the command line outranks the file, and is blamed for its own mistakes', () => {
  const options = { port: '82', store: 'sqlite:x.db', dialect: 'aeris', command: ['node', '${KEPT}'] };
  expect(load(`${YAML}store: { url: memory, maxStored: 5 }`, 'belay.yaml', options)).toMatchObject({
    listen: { port: 82 },
    store: { path: resolve('x.db'), maxStoredBytes: 5 },
    dialect: 'aeris',
    servers: [{ name: 'default', transport: { args: ['${KEPT}'], cwd: process.cwd() } }],
    warnings: [expect.stringContaining('Not served')],
  });
  expect(refused(YAML, 'belay.yaml', { port: 'x', host: 'a b', store: 'x', url: 'x' }).match(/--\w+:/g)).toEqual([
    '--host:',
    '--port:',
    '--store:',
    '--url:',
  ]);
  expect(refusal(() => loadConfig({ host: '0.0.0.0', command: ['x'] }))).toContain('auth: none');
  expect(() => loadConfig({ url: 'https://example.com', command: ['x'] })).toThrow('not both');
});

test('servers from the command line share the state folder, and not their keys', () => {
  const state = scratch();
  setEnv({ XDG_STATE_HOME: state });
  const configs = [
    { command: ['a', 'b'] },
    { command: ['a b'] },
    { command: ['a', 'c'] },
    { url: 'https://example.com' },
  ].map(loadConfig);
  expect(configs[0].store.path).toBe(join(state, 'belay/belay.db'));
  expect(new Set(configs.map(({ servers }) => servers[0].keyScope)).size).toBe(4);
  expect(loadConfig({ command: ['a', 'b'], port: 1 }).servers[0].keyScope).toBe(configs[0].servers[0].keyScope);
});
