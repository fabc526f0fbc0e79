import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkOptions, generateSdk } from '../../dist/codegen/generate.js';
import { Output } from '../../dist/codegen/output.js';
import { belay, configFile, embed } from '../support/belay.js';
import { ledgerServer, scratch } from '../support/scratch.js';
import { object, tool } from './awkward-tools.js';
import { listServer, snapshot } from './support.js';

const tools = [tool('note_add'), tool('note_get'), tool('note_list')];
const generate = (source, out, ...more) =>
  belay(['generate', ...source, '--lang', 'ts', '--name', 'acme', '--package', '@acme/mcp', '--out', out, ...more]);
const output = (folder, options) =>
  new Output(folder, generateSdk(tools, { lang: 'python', name: 'Acme', package: 'acme', ...options }));

test('--check names the tools that drifted, and writes nothing', async () => {
  const server = await listServer(tools);
  const [source, out] = [['--url', server.url], scratch()];
  expect(await generate(source, out)).toMatchObject({ code: 0, stderr: '' });
  const before = snapshot(out);
  expect(before['index.ts']).toContain('export class AcmeClient');
  expect((await generate(source, out, '--check')).code).toBe(0);

  server.tools = [tool('note_add', object({ text: { type: 'string' } })), tool('note_get'), tool('note_pin')];
  const { code, stderr } = await generate(source, out, '--check');
  expect(code).toBe(1);
  expect(stderr.match(/tool .*/g)).toEqual([
    'tool "note_add" has changed',
    'tool "note_pin" is new',
    'tool "note_list" is gone',
  ]);
  expect(stderr).toContain('index.ts is out of date');
  expect(snapshot(out)).toEqual(before);

  appendFileSync(join(out, 'index.ts'), '// mine\n');
  expect((await generate(source, out)).stderr).toMatch(/edited index.ts.*--force/);
  expect((await generate(source, out, '--force')).code).toBe(0);
  expect((await generate(source, out, '--check')).code).toBe(0);
});

test("-c lists every enabled tool, and --url only those in the token's plan", async () => {
  const config = {
    servers: { ledger: ledgerServer().server },
    auth: { tokens: [{ token: 'a-token-of-some-length', subject: 'ana', scopes: ['tools:read'] }] },
    plans: { pro: ['exports'] },
    tools: { put: { feature: 'exports' }, append_strict: { enabled: false } },
  };
  const listed = async (source) => {
    const out = scratch();
    expect(await generate(source, out)).toMatchObject({ code: 0 });
    expect(JSON.stringify(snapshot(out))).not.toContain('a-token');
    return Object.keys(JSON.parse(snapshot(out)['belay-sdk.json']).tools);
  };
  const { url } = await embed(config);
  expect(await listed(['-c', configFile(config)])).toEqual(['append', 'append_keyed', 'echo', 'put']);
  expect(await listed(['--url', url, '--token', 'a-token-of-some-length'])).toEqual(['append', 'append_keyed', 'echo']);
  expect(await generate(['--url', url], scratch())).toMatchObject({ code: 1, stderr: expect.stringMatching(/token/i) });
});

test('a missing source or an empty list is an error that leaves no folder', async () => {
  const out = join(scratch(), 'sdk');
  expect(await generate([], out)).toMatchObject({ code: 1, stderr: expect.stringContaining('--url URL or -c FILE') });
  const { url } = await listServer([]);
  expect(await generate(['--url', url], out)).toMatchObject({ code: 1, stderr: expect.stringContaining('no tools') });
  expect(existsSync(out)).toBe(false);
});

test.each([
  ['ts', { name: 'My Server' }],
  ['ts', { name: '3D' }],
  ['ts', { name: 'Tool' }],
  ['ts', { package: 'Acme' }],
  ['ts', { package: 'mcp-belay' }],
  ['python', { package: '@acme/mcp' }],
  ['python', { package: '../acme' }],
  ['python', { package: 'class' }],
  ['python', { package: 'calendar' }],
])('%s refuses %j', (lang, bad) => {
  const [[option, value]] = Object.entries(bad);
  expect(() => checkOptions({ lang, name: 'Acme', package: 'acme', ...bad })).toThrow(`--${option} "${value}"`);
});

test.each(['README.md', 'acme', 'belay-sdk.json'])("someone else's %s stops every write, even with --force", (file) => {
  const folder = scratch();
  writeFileSync(join(folder, file), '{}');
  expect(() => output(folder).write({ force: true })).toThrow(new RegExp(`Nothing was written.*${file}`));
  expect(snapshot(folder)).toEqual({ [file]: '{}' });
});

test('a link in place of a generated file is not written through', () => {
  const [folder, mine] = [scratch(), join(scratch(), 'mine')];
  output(folder).write();
  rmSync(join(folder, 'README.md'));
  writeFileSync(mine, 'mine');
  symlinkSync(mine, join(folder, 'README.md'));
  expect(() => output(folder).write({ force: true })).toThrow('did not generate README.md');
  expect(readFileSync(mine, 'utf8')).toBe('mine');
});

test('files that are no longer wanted go, and others stay', () => {
  const [folder, fresh] = [scratch(), scratch()];
  output(folder).write();
  writeFileSync(join(folder, 'acme/mine.py'), 'mine');
  expect(output(folder, { package: 'acme-mcp' }).drift()).toContain('acme/types.py is no longer part of the SDK');
  for (const each of [folder, fresh]) output(each, { package: 'acme-mcp' }).write();
  expect(snapshot(folder)).toEqual({ ...snapshot(fresh), 'acme/mine.py': 'mine' });
  expect(existsSync(join(folder, 'acme/_runtime'))).toBe(false);
});

test('Windows line endings and byte order marks are neither drift nor edits', () => {
  const folder = scratch();
  output(folder).write();
  for (const [path, text] of Object.entries(snapshot(folder))) {
    writeFileSync(join(folder, path), `\ufeff${text.replaceAll('\n', '\r\n')}`);
  }
  expect(output(folder).drift()).toEqual([]);
  output(folder, { name: 'Other' }).write();
  expect(snapshot(folder)['acme/_client.py']).toContain('class OtherClient');
});

test.each([
  [{ version: 2 }, 'a newer Belay'],
  [{ version: 1, files: { '../mine': '0' }, tools: {} }, 'outside its folder'],
])('the manifest %j is refused', (manifest, reason) => {
  const folder = join(scratch(), 'sdk');
  mkdirSync(folder);
  writeFileSync(join(folder, 'belay-sdk.json'), JSON.stringify(manifest));
  expect(() => output(folder)).toThrow(reason);
});
