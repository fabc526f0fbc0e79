import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { embed, serve } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { program } from '../support/programs.js';
import { freePort, startRedis, startReplica } from '../support/redis.js';
import { ledgerServer, scratch } from '../support/scratch.js';
import { call, rpc } from '../support/wire.js';

/** Gateways before one ledger. `start` runs another, and gives a keyed write to it. */
function gateways() {
  const { server, rows } = ledgerServer();
  async function start(store) {
    const { url } = await embed({ servers: { server }, store });
    return (key = 'k', args = {}) => call(url, 'append', args, { key });
  }
  return { start, rows };
}

async function stoppedAfterTest(starting) {
  const redis = await starting;
  onTestFinished(() => redis.stop());
  return redis;
}

test('gateways share keys through the SQLite file that they name', async () => {
  const { start, rows } = gateways();
  const file = join(scratch(), 'keys.db');
  await (await start(`sqlite:${file}`))();
  expect(existsSync(file)).toBe(true);
  expect((await (await start({ url: `sqlite:${file}` }))()).replayed).toBe(true);
  expect((await (await start('memory'))()).replayed).toBe(false);
  expect(rows()).toHaveLength(2);
});

test('`maxStored` drops old answers, and their writes still do not run again', async () => {
  const { start, rows } = gateways();
  const write = await start({ url: `sqlite:${join(scratch(), 'keys.db')}`, maxStored: '50KiB' });
  const keys = ['a', 'b', 'c', 'd'];
  for (const key of keys) await write(key, { bytes: 20_000 });
  await expect.poll(async () => (await write('a', { bytes: 20_000 })).envelope).toMatchObject({ effect: 'applied' });
  expect(rows()).toHaveLength(keys.length);
});

describe.skipIf(!program('redis-server'))('Redis', () => {
  test('`prefix` keeps deployments apart', async () => {
    const { start, rows } = gateways();
    const { url, cli } = await stoppedAfterTest(startRedis());
    const replays = [];
    for (const prefix of ['one', 'one', 'two']) replays.push((await (await start({ url, prefix }))()).replayed);
    expect(replays).toEqual([false, true, false]);
    expect(rows()).toHaveLength(2);
    expect(new Set((await cli('keys', '*')).match(/^\w+/gm))).toEqual(new Set(['one', 'two']));
  });

  test("the guide's settings, for Redis and for Belay, make keys durable", async () => {
    const [config, settings] = codeBlocks('docs/stores.md').map(({ code }) => code.trim());
    const safe = Object.fromEntries(settings.split('\n').map((line) => line.split(' ')));
    const { port } = await stoppedAfterTest(startRedis({ ...safe, requirepass: 'secret' }));
    const file = join(scratch(), 'belay.yaml');
    const servers = JSON.stringify({ ledger: ledgerServer().server });
    writeFileSync(file, `${config.replace('6379', port)}\nservers: ${servers}`);
    const { url } = await serve(['-c', file, '--port', '0'], { env: { REDIS_PASSWORD: 'secret' } });
    expect((await rpc(url, 'tools/list')).result.tools[0]._meta['belay/policy'].durable).toBe(true);
  });

  test('a server that may forget keys needs `acceptVolatile`', async () => {
    const { start, rows } = gateways();
    const { url } = await stoppedAfterTest(startRedis({ appendonly: 'no' }));
    await expect(start(url)).rejects.toThrow('acceptVolatile');
    await (await start({ url, acceptVolatile: true }))();
    expect(rows()).toHaveLength(1);
  });

  test('`replicas` refuses a write that too few replicas hold', async () => {
    const { start, rows } = gateways();
    const primary = await stoppedAfterTest(startRedis());
    const replica = await stoppedAfterTest(startReplica(primary));
    const write = await start({ url: primary.url, replicas: 1 });
    await expect.poll(async () => (await write('a')).envelope).toBeUndefined();
    await replica.kill();
    expect((await write('b')).envelope).toMatchObject({ code: 'OVERLOADED', effect: 'none' });
    expect(rows()).toHaveLength(1);
  });

  test.skipIf(!program('openssl'))('`ca` is trusted for TLS', async () => {
    const { start, rows } = gateways();
    const [ca, key] = [join(scratch(), 'ca.pem'), join(scratch(), 'key.pem')];
    const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', ca], { stdio: 'pipe' });
    const port = await freePort();
    const tls = { 'tls-port': port, 'tls-cert-file': ca, 'tls-key-file': key, 'tls-auth-clients': 'no' };
    await stoppedAfterTest(startRedis(tls));
    const url = `rediss://127.0.0.1:${port}`;
    await expect(start(url)).rejects.toThrow('certificate');
    await (await start({ url, ca }))();
    expect(rows()).toHaveLength(1);
  });
});
