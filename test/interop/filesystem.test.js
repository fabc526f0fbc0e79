import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../support/belay.js';
import { scratch } from '../support/scratch.js';
import { CLIENTS, officialClient, textOf } from './support/clients.js';
import { official } from './support/upstreams.js';

async function serveFolder() {
  const folder = realpathSync(scratch());
  const { url } = await serve(['--port', '0', '--', process.execPath, official('filesystem'), folder], {
    cwd: scratch(),
  });
  return { folder, url };
}

test.for(CLIENTS)('with no config file, the official filesystem server works for the %s client', async (kind) => {
  const { folder, url } = await serveFolder();
  const { client, call } = await officialClient(kind, url);
  const path = join(folder, 'note.txt');

  const { tools } = await client.listTools();
  const kinds = Object.fromEntries(tools.map(({ name, _meta }) => [name, _meta['belay/policy'].kind]));
  expect(kinds).toMatchObject({ write_file: 'write', read_text_file: 'read' });

  for (const content of ['A', 'B', 'A']) {
    expect((await call('write_file', { path, content })).isError).toBeFalsy();
    expect(readFileSync(path, 'utf8')).toBe(content);
  }
  expect(textOf(await call('read_text_file', { path }))).toBe('A');

  const refused = await call('write_file', { path, content: 7 });
  expect(refused).toMatchObject({ isError: true, _meta: { 'belay/error': { code: 'INVALID_INPUT', effect: 'none' } } });
  expect(textOf(refused)).toContain('INVALID_INPUT');
  expect(readFileSync(path, 'utf8')).toBe('A');
});

test("by default, a caller's roots do not widen what the filesystem server may touch", async () => {
  const { folder, url } = await serveFolder();
  const elsewhere = realpathSync(scratch());
  const answers = { 'roots/list': () => ({ roots: [{ uri: `file://${elsewhere}` }] }) };
  const { call } = await officialClient('v1', url, { answers });

  expect(textOf(await call('list_allowed_directories'))).toContain(folder);
  expect((await call('write_file', { path: join(elsewhere, 'note.txt'), content: 'A' })).isError).toBe(true);
  expect(readdirSync(elsewhere)).toEqual([]);
});
