import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { belay, configFile, embed, serve } from '../support/belay.js';
import { saved } from '../support/config-files.js';
import { ledgerServer, repo, scratch } from '../support/scratch.js';
import { call } from '../support/wire.js';
import { httpServer, toolNames } from './support.js';

const LEDGER = repo('test/fixtures/ledger-server.js');

test('a child gets its args, cwd, env and envFile, and no other variable of the gateway', async () => {
  const folder = scratch();
  const probe = `import { writeFileSync } from 'node:fs';
    writeFileSync('seen.json', JSON.stringify({ args: process.argv.slice(2), env: process.env }));
    await import('${pathToFileURL(LEDGER)}');`;
  saved('sub/probe.mjs', probe, folder);
  saved('.env', '\ufeffFROM_FILE="a b"\r\nBOTH=file\r\n', folder);
  const args = ['$HOME; *', ''];
  const server = {
    command: 'node',
    args: ['probe.mjs', ...args],
    cwd: 'sub',
    envFile: '.env',
    env: { BOTH: '${GIVEN}' },
  };
  const file = saved('belay.json', { listen: { port: 0 }, servers: { server } }, folder);
  const { url } = await serve(['-c', file], { env: { GIVEN: 'given' } });
  expect(await toolNames(url)).toContain('echo');
  const seen = JSON.parse(readFileSync(join(folder, 'sub/seen.json'), 'utf8'));
  expect(seen).toMatchObject({ args, env: { FROM_FILE: 'a b', BOTH: 'given' } });
  expect(seen.env.GIVEN).toBeUndefined();
});

test('`prefix` and `enabled` decide which tools there are', async () => {
  const { url: upstream } = await httpServer();
  const servers = {
    named: { url: upstream },
    short: { url: upstream, prefix: 's' },
    bare: { url: upstream, prefix: false },
    off: { url: upstream, enabled: false },
  };
  const { url } = await embed({ servers });
  expect((await toolNames(url)).filter((name) => name.endsWith('echo')).sort()).toEqual([
    'echo',
    'named_echo',
    's_echo',
  ]);
  expect((await call(url, 's_echo')).result.content[0].text).toContain('"name":"echo"');
});

test.each([
  ['http', 'POST'],
  ['sse', 'GET'],
])('`type: %s` opens with a %s', async (type, method) => {
  const upstream = await httpServer();
  expect(await toolNames((await embed({ servers: { a: { type, url: upstream.url } } })).url)).toContain('echo');
  expect(upstream.methods[0]).toBe(method);
});

test('`startTimeout` gives up on a server that never answers', async () => {
  const mute = { command: process.execPath, args: ['-e', 'process.stdin.resume()'], startTimeout: '200ms' };
  const { url } = await embed({ servers: { mute }, defaults: { timeout: '10min' } });
  const { envelope } = await call(url, 'anything');
  expect(envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', effect: 'none' });
  expect(envelope.message).toMatch(/200 ?ms|0\.2 ?s/);
});

test('`failureWhen` makes a failure of a success that matches, for that server only', async () => {
  const { url: upstream } = await httpServer();
  const server = (members) => ({ url: upstream, failureWhen: members });
  // The tool answers with the request that it got.
  const servers = { a: server({ method: 'tools/call' }), b: server({ method: 'other' }), c: server() };
  const { url } = await embed({ servers });
  const failed = async (tool) => (await call(url, tool)).result.isError === true;
  expect([await failed('a_echo'), await failed('b_echo'), await failed('c_echo')]).toEqual([true, false, false]);
});

test('a command that is not installed is a clear failure, not worth a retry, and spares the other servers', async () => {
  const servers = { gone: { command: 'belay-no-such-program' }, here: ledgerServer().server };
  const { url, output } = await serve(['-c', configFile({ servers })]);
  const { envelope } = await call(url, 'gone_echo');
  expect(envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', retryable: false, effect: 'none' });
  expect(envelope.message).toMatch(/belay-no-such-program.*not found/);
  expect((await call(url, 'here_echo')).result.structuredContent).toBeDefined();
  expect(output()).toContain('belay-no-such-program');
});

test.each(['as it is', 'after init --from'])("a desktop host's file is served %s", async (how) => {
  const { url: remote } = await httpServer({ authorization: 'Bearer secret' });
  const text = `\ufeff{
  // From https://example.com/setup
  "mcpServers": {
    "plain": { "command": "cmd", "args": ["/c", "node", ${JSON.stringify(LEDGER)},], "alwaysAllow": [], "timeout": 600 },
    "list": { "type": "local", "command": ["node", ${JSON.stringify(LEDGER)}], "environment": { "ERA": "modern" } },
    "url": { "url": "${remote}", "headers": { "Authorization": "Bearer \${CRM_TOKEN}" } }, /* no type */
    "typed": { "transportType": "http", "url": "${remote}", "headers": { "Authorization": "Bearer \${env:CRM_TOKEN}" } },
    "off": { "url": "${remote}", "disabled": true },
    "bad": { "args": [] },
  },
}`.replaceAll('\n', '\r\n');
  const source = saved('desktop.json', text);
  const file = how === 'as it is' ? source : join(scratch(), 'belay.yaml');
  const imported = file === source ? '' : (await belay(['init', '--from', source, '-c', file])).stderr;
  const { url, output } = await serve(['-c', file, '--port', '0'], { env: { CRM_TOKEN: 'secret' } });
  const echoes = (await toolNames(url)).filter((name) => name.endsWith('echo')).sort();
  expect(echoes).toEqual(['list_echo', 'plain_echo', 'typed_echo', 'url_echo']);
  for (const tool of echoes) expect((await call(url, tool)).result.structuredContent, tool).toBeDefined();
  expect(imported + output()).toContain('desktop.json:9: mcpServers.bad');
  expect(readFileSync(source, 'utf8')).toBe(text);
});

test('an unset variable stops `belay serve` by name, before any request carries it', async () => {
  const upstream = await httpServer();
  const crm = { url: upstream.url, headers: { Authorization: 'Bearer ${BELAY_TEST_UNSET}' } };
  const { code, stderr } = await belay(['serve', '-c', saved('desktop.json', { mcpServers: { crm } }), '--port', '0']);
  expect({ code, methods: upstream.methods }).toEqual({ code: 1, methods: [] });
  expect(stderr).toContain('BELAY_TEST_UNSET is not set');
});
