import { renameSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { officialClient } from '../interop/support/clients.js';
import { configFile, serve } from '../support/belay.js';
import { ledgerServer } from '../support/scratch.js';
import { call } from '../support/wire.js';
import { auth, isAlive, tokenOf } from './support.js';

/** A gateway whose config can be saved anew, as an editor would. */
async function reloadable(config) {
  const file = configFile(config);
  const gateway = await serve(['-c', file]);
  const count = (words) => gateway.output().split(words).length - 1;
  function save(text) {
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
  }
  async function change(changes, { signal } = {}) {
    const before = count('The config was reloaded');
    save(JSON.stringify({ listen: { port: 0 }, ...config, ...changes }));
    if (signal) gateway.child.kill(signal);
    await expect.poll(() => count('The config was reloaded')).toBeGreaterThan(before);
  }
  return { ...gateway, save, change };
}

test('100 reloads under load fail no call, repeat no write and admit no more than the limit', async () => {
  const { server, rows } = ledgerServer();
  const tools = { put: { rateLimit: '25/h' } };
  const { url, change } = await reloadable({ servers: { ledger: server }, defaults: { rateLimit: 'off' }, tools });
  let loading = true;
  const codes = { echo: [], append: [], put: [] };
  const load = async (tool) => {
    for (let sent = 0; loading; sent++) {
      const key = tool === 'append' ? `key-${Math.floor(sent / 2)}` : undefined;
      codes[tool].push((await call(url, tool, { delayMs: 10 }, { key })).envelope?.code);
    }
  };
  const callers = ['echo', 'echo', 'append', 'put', 'put'].map(load);
  for (let round = 1; round <= 100; round++) {
    // Every tenth one replaces the child.
    const env = { ...server.env, GENERATION: `${Math.floor(round / 10)}` };
    const changes = {
      servers: { ledger: { ...server, env } },
      tools: { ...tools, echo: { timeout: `${30 + round}s` } },
    };
    await change(changes, { signal: 'SIGHUP' });
  }
  loading = false;
  await Promise.all(callers);

  const landed = (tool) => rows().filter((row) => JSON.parse(row).params.name === tool).length;
  expect(new Set([...codes.echo, ...codes.append])).toEqual(new Set([undefined]));
  expect(landed('append')).toBe(Math.ceil(codes.append.length / 2));
  expect(new Set(codes.put)).toEqual(new Set([undefined, 'RATE_LIMITED']));
  expect(landed('put')).toBe(25);
});

test('a bad file leaves the old config running and says why, and a revoked token stops at once', async () => {
  const config = { servers: { ledger: ledgerServer().server }, auth: auth({ ana: {}, ben: {} }) };
  const { url, save, change, output } = await reloadable(config);
  const statuses = () =>
    Promise.all(['ana', 'ben'].map(async (name) => (await call(url, 'echo', {}, { token: tokenOf(name) })).status));
  save(JSON.stringify({ ...config, limts: [] }));
  await expect.poll(output).toMatch(/not reloaded.*limts.*limits/);
  expect(await statuses()).toEqual([200, 200]);
  await change({ auth: auth({ ana: {} }) });
  expect(await statuses()).toEqual([200, 401]);
});

test.for(['v1', 'v2 (2026)'])('the %s client is told that the tools changed', async (kind) => {
  const { url, change } = await reloadable({ servers: { ledger: ledgerServer().server } });
  const { client, watch, heard } = await officialClient(kind, url);
  await watch();
  await change({ tools: { put: { enabled: false } } });
  await expect.poll(() => heard('tools/list_changed')).not.toEqual([]);
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('put');
});

test('a replaced server finishes its running call before it is stopped', async () => {
  const { server, rows } = ledgerServer();
  const { url, change } = await reloadable({ servers: { ledger: server } });
  const running = call(url, 'append', { delayMs: 3000 });
  await expect.poll(rows).toHaveLength(1);
  await change({ servers: { ledger: { ...server, env: { ...server.env, GENERATION: '2' } } } }, { signal: 'SIGHUP' });
  const { pid } = (await running).result.structuredContent;
  expect((await call(url, 'echo')).result.structuredContent.pid).not.toBe(pid);
  await expect.poll(() => isAlive(pid)).toBe(false);
});
