import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../dist/config/load.js';
import { refusal, saved, setEnv } from '../support/config-files.js';
import { scratch } from '../support/scratch.js';

const load = (content, name = 'desktop.json') => loadConfig({ file: saved(name, content) });
const transports = (...args) => load(...args).servers.map((server) => server.transport);

const env = { KEY: 'k' };
const args = ['-y', 'a b'];
const url = 'https://example.com/mcp';
const headers = { Authorization: 'Bearer k' };

const LISTS = {
  mcpServers: (servers) => ({ mcpServers: servers, globalShortcut: '', preferences: {} }),
  servers: (servers) => ({ servers, inputs: [] }),
  mcp: (servers) => ({ $schema: 'https://example.com/schema', mcp: servers, tools: { bash: false } }),
  'mcp.servers': (servers) => ({ 'editor.tabSize': 2, mcp: { servers } }),
  context_servers: (servers) => ({ context_servers: servers }),
};

test.each(Object.keys(LISTS))('every spelling of a server under %s', (list) => {
  setEnv({ BELAY_TEST_KEY: 'k' });
  const local = [
    { command: 'npx', args, env, alwaysAllow: ['x'], autoApprove: [], disabled: false, tools: ['*'] },
    { type: 'stdio', command: 'npx', args, env: { KEY: '${BELAY_TEST_KEY}' }, url: '', headers: {} },
    { transportType: 'stdio', command: 'npx', args, env: { KEY: '${env:BELAY_TEST_KEY}' }, description: 'Mine' },
    { type: 'local', command: ['npx', ...args], environment: { KEY: '{env:BELAY_TEST_KEY}' }, enabled: true },
    { command: 'npx -y "a b"', args: [], env: { ...env, UNSET: null } },
    ...(process.platform === 'win32'
      ? []
      : [
          { command: 'cmd', args: ['/c', 'npx', ...args], env },
          { command: 'cmd /c npx', args, env },
          { command: 'cmd /c npx -y "a b"', env },
          { command: 'CMD.exe', args: ['/C', 'npx -y "a b"'], env },
        ]),
  ];
  const remote = [
    { url, headers, command: null, args: [] },
    { type: 'remote', url, headers, oauth: false },
    { type: 'http', url, headers: { Authorization: 'Bearer ${BELAY_TEST_KEY}' } },
    { type: 'streamable-http', serverUrl: url, headers },
    { transportType: 'streamableHttp', httpUrl: url, headers },
  ];
  const off = [
    { command: '${BELAY_TEST_UNSET}', disabled: true },
    { url, enabled: false },
  ];
  const entries = [...local, ...remote, { transportType: 'sse', url }, ...off];
  const config = load(LISTS[list](Object.fromEntries(entries.map((entry, index) => [`server ${index}`, entry]))));
  expect(config.warnings).toEqual([]);
  expect(config.servers.map((server) => server.transport)).toEqual([
    ...local.map(() => ({ type: 'stdio', command: 'npx', args, env, cwd: expect.any(String) })),
    ...remote.map(() => ({ type: 'http', url, headers })),
    { type: 'sse', url, headers: {} },
  ]);
});

test('a bad entry is named, and the others load', () => {
  const { servers, warnings } = load(`{
  "mcpServers": {
    "none": { "args": ["x"] }, // no command
    "unset": { "command": "x", "environment": { "A": "\${BELAY_TEST_UNSET}" } },
    "odd": { "transportType": "websocket", "url": "https://example.com" },
    "asks": { "command": "x", "args": ["\${input:key}"] },
    "text": "x",
    "loop": { "command": "belay", "args": ["serve", "--stdio", "-c", "desktop.json"] },
    "good": { "url": "https://example.com//mcp", },
  },
}`);
  expect(servers).toMatchObject([{ name: 'good', transport: { url: 'https://example.com//mcp' } }]);
  expect(warnings).toEqual(
    [
      ':3: mcpServers.none: Give',
      ':4: mcpServers.unset.environment.A: The environment variable BELAY_TEST_UNSET',
      ':5: mcpServers.odd.transportType',
      ':6: mcpServers.asks.args[0]: Only an editor',
      ':7: mcpServers.text',
      ':8: mcpServers.loop: It starts Belay',
    ].map((text) => expect.stringContaining(text)),
  );
});

test('a file whose every entry is bad is refused', () => {
  expect(refusal(() => load({ mcpServers: { a: { command: '${BELAY_TEST_UNSET}' } } }))).toContain('BELAY_TEST_UNSET');
});

test('ignored keys that the user would miss are named', () => {
  const config = load({
    mcpServers: { a: { command: 'x', timeout: 600, tools: ['read'], oauth: { id: 1 }, agrs: ['x'] } },
  });
  expect(config.warnings.map((warning) => /a\.(\w+): Ignored/.exec(warning)[1])).toEqual([
    'timeout',
    'tools',
    'oauth',
    'agrs',
  ]);
  expect(config.defaults).toEqual({});
});

test("Belay's own keys are obeyed, and a misspelt auth is not dropped", () => {
  const mcpServers = { a: { command: 'x', concurrency: 1 } };
  const auth = { tokens: [{ token: 't', subject: 'ana', scopes: ['x'] }] };
  const config = load({ mcpServers, auth, tools: { b: { enabled: false } } });
  expect(config).toMatchObject({ auth: { tokens: [{ subject: 'ana' }] }, servers: [{ concurrency: 1 }] });
  expect(config.tools.get('b')).toEqual({ enabled: false });
  expect(refusal(() => load({ mcpServers, auht: auth }))).toContain('Did you mean "auth"?');
  expect(refusal(() => load({ servers: { a: { type: 'stdio', command: 'x' } }, auht: auth }))).toContain('"auth"');
});

test("`servers` is an editor's only on evidence", () => {
  const servers = { a: { command: 'x', note: 'mine' } };
  expect(transports({ servers }, 'mcp.json')).toHaveLength(1);
  expect(transports({ servers: { a: { ...servers.a, type: 'stdio' } } })).toHaveLength(1);
  expect(refusal(() => load({ servers }))).toContain('Unknown key');
  expect(refusal(() => load({ servers, inputs: [] }, 'belay.json'))).toContain('Unknown key');
});

test("an editor's paths start from its workspace, and a program's path may hold spaces", () => {
  const workspace = scratch();
  const program = saved('my tools/run', '', workspace);
  const servers = {
    a: { command: 'x', args: ['${workspaceFolder}/data'] },
    b: { command: '${workspaceFolder}/my tools/run' },
    c: { command: program },
  };
  const config = loadConfig({ file: saved('.vscode/mcp.json', { servers }, workspace) });
  expect(config.servers.map((server) => server.transport)).toMatchObject([
    { args: [`${workspace}/data`], cwd: workspace },
    { command: `${workspace}/my tools/run`, args: [] },
    { command: program, args: [] },
  ]);
});

test('files share the state folder, and servers of one name do not share keys', () => {
  const state = scratch();
  setEnv({ XDG_STATE_HOME: state });
  const file = saved('one.json', { mcpServers: { db: { command: 'x' } } });
  const one = loadConfig({ file });
  const two = loadConfig({ file: saved('two.json', { mcpServers: { db: { command: 'x' } } }, dirname(file)) });
  const edited = loadConfig({ file: saved('one.json', { mcpServers: { db: { command: 'y' } } }, dirname(file)) });
  expect(one.store.path).toBe(join(state, 'belay/belay.db'));
  expect(two.servers[0].keyScope).not.toBe(one.servers[0].keyScope);
  expect(edited.servers[0].keyScope).toBe(one.servers[0].keyScope);
});
