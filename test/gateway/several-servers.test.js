import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { exposedNames } from '../../dist/server/names.js';
import { everythingServer, sdkServer } from '../interop/support/upstreams.js';
import { embed } from '../support/belay.js';
import { ledgerServer } from '../support/scratch.js';
import { call, rpc } from '../support/wire.js';
import { notify, session } from './support.js';

const names = async (url) => (await rpc(url, 'tools/list')).result.tools.map(({ name }) => name);

test('long and clashing names are ones that hosts accept, are stable, and map back', async () => {
  const ledgers = { [`long-${'x'.repeat(55)}`]: ledgerServer(), crm: ledgerServer(), crm_append: ledgerServer() };
  const start = (entries) =>
    embed({ servers: Object.fromEntries(entries.map(([name, { server }]) => [name, server])) });
  const { url } = await start(Object.entries(ledgers));
  const listed = await names(url);
  expect(new Set(listed).size).toBe(15);
  for (const name of listed) {
    expect(name).toMatch(/^[a-zA-Z0-9_-]{1,64}$/);
    expect((await call(url, name, { n: 1 })).envelope).toBeUndefined();
  }
  for (const { rows } of Object.values(ledgers))
    expect(rows().map((row) => JSON.parse(row).params.name)).toEqual([
      'append',
      'append_strict',
      'append_keyed',
      'put',
    ]);
  expect((await names((await start(Object.entries(ledgers).reverse())).url)).sort()).toEqual(listed.sort());
});

test('any tools of any servers get distinct names that hosts accept', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '_', '.', 'é', 'x'.repeat(30)), minLength: 1, maxLength: 4 });
  const tool = fc.record({ server: fc.constantFrom('a', 'a_a', 'a_'), name: text });
  await fc.assert(
    fc.property(fc.uniqueArray(tool, { selector: JSON.stringify }), (tools) => {
      const exposed = exposedNames(
        tools.map((each) => ({ ...each, prefix: each.server })),
        ['a', 'a_a', 'a_'],
      );
      expect(new Set(exposed).size).toBe(tools.length);
      for (const name of exposed) expect(name).toMatch(/^[\w-]{1,64}$/);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a server that is down, or never answers, does not take the others with it', async () => {
  const good = ledgerServer();
  const node = (code) => ({ command: process.execPath, args: ['-e', code] });
  const servers = { good: good.server, dead: node('process.exit(3)'), mute: node('process.stdin.resume()') };
  const { url } = await embed({ servers });
  expect(await names(url)).toContain('good_append');
  expect((await call(url, 'dead_append')).envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', effect: 'none' });
  expect((await call(url, 'good_append')).envelope).toBeUndefined();
  expect(good.rows()).toHaveLength(1);
  expect((await fetch(new URL('/readyz', url))).status).toBe(200);
});

test("a cancel skips the queue, and reaches only the call's own server, under that server's id", async () => {
  const [owner, other] = [ledgerServer({ concurrency: 1 }), ledgerServer()];
  const { url } = await embed({ servers: { owner: owner.server, other: other.server } });
  const options = await session(url);
  const hung = call(url, 'owner_append', { after: 'hang' }, { ...options, id: 101 });
  await expect.poll(owner.rows).toHaveLength(1);
  const queued = call(url, 'owner_echo', {}, options);
  await notify(url, 'notifications/cancelled', { requestId: 101 }, options);
  await hung;
  expect((await queued).envelope).toBeUndefined();
  const { id } = JSON.parse(owner.rows()[0]);
  expect(id).not.toBe(101);
  expect(owner.cancels().map((line) => JSON.parse(line).params.requestId)).toEqual([id]);
  expect([owner.rows().length, other.cancels()]).toEqual([1, []]);
});

test('prompts and resources of several servers are listed together, and each goes to its own', async () => {
  const servers = {
    all: await everythingServer('stdio'),
    fixture: await sdkServer('conformance-server', 'stdio', 'both'),
    plain: ledgerServer().server,
  };
  const { url } = await embed({ servers });
  const result = async (method, params) => (await rpc(url, method, params)).result;
  for (const name of ['all_simple-prompt', 'fixture_test_simple_prompt']) {
    await expect.poll(async () => (await result('prompts/list')).prompts.map((each) => each.name)).toContain(name);
    expect((await result('prompts/get', { name })).messages).not.toEqual([]);
  }
  // Read before any list has said whose it is.
  expect((await result('resources/read', { uri: 'test://static-text' })).contents[0].uri).toBe('test://static-text');
  const uris = (await result('resources/list')).resources.map(({ uri }) => uri);
  expect(new Set(uris.map((uri) => uri.split(':')[0]))).toEqual(new Set(['demo', 'test']));
  for (const uri of [uris[0], uris.at(-1)]) expect((await result('resources/read', { uri })).contents[0].uri).toBe(uri);
});
