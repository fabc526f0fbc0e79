// The blocks run as printed, on the default port, so they share one file and take turns.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { officialClient, textOf } from '../interop/support/clients.js';
import { freshClone, inTerminal, run, userEnv } from '../package/support.js';
import { codeBlocks } from '../support/markdown.js';
import { scratch } from '../support/scratch.js';
import { call, rpc } from '../support/wire.js';
import { application } from './support.js';

const URL = 'http://127.0.0.1:7420/mcp';
const commandsOf = ({ code }) => code.trim().split('\n');
const [start, tryIt, install, guard, libraryExample, ...restOfReadme] = codeBlocks('README.md');

test('on a fresh clone, `npm start` serves, and a write sent twice lands once', { timeout: 600_000 }, async () => {
  expect(restOfReadme).toEqual([]);
  const cwd = freshClone();
  const { output, interrupt } = await inTerminal('sh', ['-c', start.code], /Ctrl-C/, { cwd });
  const [, files] = /behind Belay, on (.+)\.$/m.exec(output);
  const list = () => readFileSync(join(files, 'list.txt'), 'utf8');
  expect(output.match(/(?<=^ {2}).* call .*/gm)).toEqual(commandsOf(tryIt));
  expect(await run('sh', ['-ec', tryIt.code], { cwd })).toContain('Buy: milk');
  expect(list()).toBe('Buy: milk\n');
  await run('sh', ['-c', commandsOf(tryIt)[0].replace(/--key \S+/, '--key another')], { cwd });
  expect(list()).toBe('Buy: milk milk\n');

  await interrupt();
  expect(existsSync(files)).toBe(false);
  expect(await run('git', ['status', '--porcelain'], { cwd })).toBe('');
});

test('the README installs Belay in a project, and guards a server', { timeout: 600_000 }, async () => {
  const server = application();
  const options = { cwd: scratch(), env: { ...userEnv, BELAY_CLONE: freshClone(), XDG_STATE_HOME: scratch() } };
  await run('cp', [join(server.cwd, 'server.js'), join(server.cwd, 'package.json'), '.'], options);
  await run('sh', ['-ec', install.code], options);
  await inTerminal('sh', ['-c', guard.code], /serving/, options);
  for (const replayed of [false, true]) expect(await call(URL, 'append', {}, { key: 'k' })).toMatchObject({ replayed });
  expect(server.rows()).toHaveLength(1);
});

test("the README's library example is under 25 lines, and works", async () => {
  expect(commandsOf(libraryExample).length).toBeLessThan(25);
  await application().start(libraryExample);
  const create = (key) => call(URL, 'ticket_create', { title: 'Printer' }, { key });
  for (const key of ['k', 'k']) expect((await create(key)).result.structuredContent).toEqual({ id: 1 });
  expect((await create('other')).envelope.code).toBe('CONFLICT');
});

const [one, config, several, host, ...restOfGateway] = codeBlocks('docs/gateway.md');

test('the gateway guide: one server, by command and by URL', async () => {
  expect(restOfGateway).toEqual([]);
  const { serve, rows } = application();
  for (const command of commandsOf(one)) await serve(command);
  for (const replayed of [false, true])
    expect(await call(URL.replace('7420', '7421'), 'append', {}, { key: 'k' })).toMatchObject({ replayed });
  expect(rows()).toHaveLength(1);
});

test('the gateway guide: several servers, with callers', async () => {
  const { serve, write, rows, cwd, env } = application();
  env.ANA_TOKEN = 'ana'.padEnd(32, '-');
  write('belay.yaml', config.code);
  for (const command of [...commandsOf(several), commandsOf(several).at(-1)])
    await (command === 'belay serve' ? serve(command) : run('sh', ['-c', command], { cwd, env }));
  expect(rows()).toHaveLength(1);
  const { result } = await rpc(URL, 'tools/list', {}, { token: env.ANA_TOKEN });
  expect(result.tools.map(({ name }) => name).filter((name) => name.endsWith('put'))).toEqual(['notes_put']);
});

test('the gateway guide: in a desktop host', async () => {
  const { cwd, env, rows } = application();
  const { call } = await officialClient('v1', { ...JSON.parse(host.code).mcpServers.notes, cwd, env });
  for (const key of ['k', 'k']) await call('append', {}, { key });
  expect(rows()).toHaveLength(1);
});

const [tools, mounted, hooks, ...restOfLibrary] = codeBlocks('docs/library.md');

test('the library guide: tools', async () => {
  expect(restOfLibrary).toEqual([]);
  await application().start(tools);
  const send = (amount, key) => call(URL, 'invoice_send', { amount }, { key });
  for (const key of ['k', 'k']) expect((await send(60, key)).result.structuredContent).toEqual({ creditLeft: 40 });
  expect((await send(60, 'other')).envelope.code).toBe('INSUFFICIENT_CREDIT');
  expect((await send(1)).envelope.code).toBe('IDEMPOTENCY_REQUIRED');
});

test('the library guide: mounting', async () => {
  await application().start(mounted);
  expect(textOf((await call(URL, 'now')).result)).toMatch(/^\d{4}-.*Z$/);
});

test('the library guide: an existing server, with callers and guards', async () => {
  await application().start(hooks);
  const add = (text, token) => call(URL, 'note_add', { text }, { token });
  expect(textOf((await add('milk', 'ana-token')).result)).toBe('Added milk');
  expect((await add('https://example.com', 'ana-token')).envelope.code).toBe('NOT_PERMITTED');
  expect((await add('milk', 'other')).status).toBe(401);
});
