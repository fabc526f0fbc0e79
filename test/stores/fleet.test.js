import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { belay, cli, configFile, serve } from '../support/belay.js';
import { freePort, startRedis } from '../support/redis.js';
import { ledgerServer, scratch } from '../support/scratch.js';
import { hasRedis } from '../support/stores.js';
import { call, rpc } from '../support/wire.js';

const times = (length, each) => Promise.all(Array.from({ length }, (_, n) => each(n)));
const append = (gateway, key, args = {}) => call(gateway.url, 'append', { value: key, ...args }, { key });
const REFUSED = { code: 'OVERLOADED', effect: 'none', retryable: true };

async function fleet(size, config) {
  const { server, rows } = ledgerServer();
  const file = configFile({ servers: { ledger: server }, defaults: { rateLimit: '100000/min' }, ...config });
  return { file, rows, gateways: await times(size, () => serve(['-c', file])) };
}

async function redisFleet(size, config) {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  return { redis, ...(await fleet(size, { store: redis.url, ...config })) };
}

const sqliteFleet = (size) => fleet(size, { store: 'sqlite:belay.db' });

/** Writes are refused with no effect while reads go on. After `heal`, an earlier write replays and a refused one runs. */
async function survives(gateway, rows, { harm, heal }) {
  const before = await append(gateway, 'before');
  await harm();
  const count = rows().length;
  for (const key of ['during', undefined]) expect((await append(gateway, key)).envelope).toMatchObject(REFUSED);
  expect((await call(gateway.url, 'echo')).result.structuredContent).toBeDefined();
  expect(rows()).toHaveLength(count);
  await heal();
  await expect.poll(async () => (await append(gateway, 'during')).envelope).toBeUndefined();
  const replay = await append(gateway, 'before');
  expect(replay).toMatchObject({ replayed: true, result: { structuredContent: before.result.structuredContent } });
  expect(rows()).toHaveLength(count + 1);
}

describe.each([['SQLite', sqliteFleet], ...(hasRedis ? [['Redis', redisFleet]] : [])])(
  'three gateways on %s',
  (_, start) => {
    test("30 copies run once, and a killed gateway's write is unknown and stays so", async () => {
      const { gateways, rows } = await start(3);
      const copies = await times(30, (n) => append(gateways[n % 3], 'once', { delayMs: 200 }));
      expect(copies.map(({ envelope }) => envelope)).toEqual(Array(30).fill(undefined));
      expect(new Set(copies.map(({ result }) => result.structuredContent.run)).size).toBe(1);
      expect(copies.filter(({ replayed }) => !replayed)).toHaveLength(1);
      expect(rows()).toHaveLength(1);

      const [victim, ...others] = gateways;
      const hang = (gateway) => append(gateway, 'hangs', { after: 'hang' });
      hang(victim).catch(() => {});
      await expect.poll(rows).toHaveLength(2);
      await victim.stop('SIGKILL');
      for (const other of [...others, ...others]) {
        expect((await hang(other)).envelope).toMatchObject({
          code: 'OUTCOME_UNKNOWN',
          effect: 'unknown',
          retryable: false,
        });
      }
      expect(rows()).toHaveLength(2);
    });
  },
);

describe.skipIf(!hasRedis)('Redis', () => {
  test('three gateways admit exactly 10 of 60 calls under a limit of 10', async () => {
    const { gateways, rows } = await redisFleet(3, { defaults: { rateLimit: '10/h' } });
    const { tools } = (await rpc(gateways[0].url, 'tools/list')).result;
    expect(tools[0]._meta['belay/policy'].durable).toBe(true);
    const answers = await times(60, (n) => append(gateways[n % 3], `k${n}`));
    expect(answers.filter(({ envelope }) => envelope?.code === 'RATE_LIMITED')).toHaveLength(50);
    expect(rows()).toHaveLength(10);
  });

  test.each([
    ['killed', (redis) => ({ harm: redis.kill, heal: redis.start })],
    ['frozen', ({ child }) => ({ harm: () => child.kill('SIGSTOP'), heal: () => child.kill('SIGCONT') })],
  ])('while it is %s, reads go on and writes are refused, and then Belay recovers', async (_, outage) => {
    const { gateways, rows, redis } = await redisFleet(1);
    await survives(gateways[0], rows, outage(redis));
  });

  test('one that forgets stops the gateway from starting', async () => {
    const redis = await startRedis({ appendonly: 'no' });
    onTestFinished(() => redis.stop());
    const file = configFile({ store: redis.url, servers: { ledger: ledgerServer().server } });
    const { code, stderr } = await belay(['serve', '-c', file]);
    expect(code).not.toBe(0);
    expect(stderr).toContain('Set "appendonly yes"');
  });
});

describe('SQLite', () => {
  test('a locked file', async () => {
    const { gateways, rows, file } = await sqliteFleet(1);
    const db = new DatabaseSync(join(dirname(file), 'belay.db'), { timeout: 30_000 });
    await survives(gateways[0], rows, { harm: () => db.exec('BEGIN IMMEDIATE'), heal: () => db.exec('ROLLBACK') });
    expect(gateways[0].output()).toMatch(/belay\.db is locked by another process/);
  });

  test('a damaged file stops the gateway from starting', async () => {
    const file = configFile({ store: 'sqlite:belay.db', servers: { ledger: ledgerServer().server } });
    writeFileSync(join(dirname(file), 'belay.db'), 'junk'.repeat(2000));
    const { code, stderr } = await belay(['serve', '-c', file]);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/belay\.db is damaged/);
  });

  // The gateway gets a small disk of its own, in a mount namespace that ends with it.
  const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;
  if (!canMount) console.warn('Skipping the test of a full disk, which needs `unshare -rm`.');

  test.runIf(canMount)('a full disk', async () => {
    const [disk, port, { server, rows }] = [scratch(), await freePort(), ledgerServer()];
    const config = { listen: { port }, store: `sqlite:${disk}/belay.db`, defaults: { rateLimit: 'off' } };
    const command = [process.execPath, cli, 'serve', '-c', configFile({ ...config, servers: { ledger: server } })];
    const child = spawn('unshare', [
      '-rm',
      'sh',
      '-c',
      'mount -t tmpfs -o size=8m none "$0" && exec "$@"',
      disk,
      ...command,
    ]);
    const exited = once(child, 'exit');
    onTestFinished(() => child.kill() && exited);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    await expect.poll(() => output).toContain('Belay is serving');

    const gateway = { url: `http://127.0.0.1:${port}/mcp` };
    const filler = `/proc/${child.pid}/root${disk}/filler`;
    let slow;
    async function harm() {
      slow = append(gateway, 'slow', { delayMs: 1000 });
      await expect.poll(rows).toHaveLength(2);
      expect(() => writeFileSync(filler, Buffer.alloc(2 ** 23))).toThrow(/ENOSPC/);
    }
    await survives(gateway, rows, { harm, heal: () => slow.then(() => rmSync(filler)) });
    expect(output).toMatch(/belay\.db cannot grow: the disk is full/);
    // Its result could not be stored when it came, and was kept until it could.
    expect((await append(gateway, 'slow', { delayMs: 1000 })).result.structuredContent).toEqual(
      (await slow).result.structuredContent,
    );
  });
});
