import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, startCluster, startRedis, startRelay, startReplica } from '../support/redis.js';
import { scratch } from '../support/scratch.js';
import {
  caughtUp,
  claim,
  finished,
  hasRedis,
  open,
  peek,
  record,
  redisConfig,
  run,
  steppedClock,
  write,
} from '../support/stores.js';

const WON = { state: 'won' };

async function during(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

/** Tries a claim until the store takes it. */
const eventually = (store, key) => expect.poll(() => peek(store, write(key)), { interval: 100 });

function certificate() {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(scratch(), name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test';
  const args = [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key];
  execFileSync('openssl', args, { stdio: 'ignore' });
  return { cert, key };
}

describe.skipIf(!hasRedis)('settings that lose keys', () => {
  test.each([
    ['maxmemory-policy', 'volatile-lru', 'noeviction'],
    ['appendonly', 'no', 'yes'],
    ['appendfsync', 'everysec', 'always'],
    ['no-appendfsync-on-rewrite', 'yes', 'no'],
  ])('%s %s is refused with its fix, or accepted as not durable', async (name, unsafe, safe) => {
    const { url } = await during(startRedis({ [name]: unsafe }));
    await expect(open(redisConfig(url))).rejects.toThrow(`Set "${name} ${safe}" (it is ${unsafe}) in Redis`);
    expect((await open(redisConfig(url, { acceptVolatile: true }))).durable).toBe(false);
  });

  test('with CONFIG hidden, INFO decides, and the store is not called durable', async () => {
    const hidden = { 'rename-command': ['CONFIG', ''] };
    const logs = [];
    const logged = await during(startRedis(hidden));
    expect((await open(redisConfig(logged.url), { logs })).durable).toBe(false);
    expect(logs[0].message).toMatch(/hides whether appendfsync is always/);
    const managed = await during(startRedis({ ...hidden, appendonly: 'no', 'maxmemory-policy': 'allkeys-lru' }));
    await expect(open(redisConfig(managed.url))).rejects.toThrow(/noeviction.*appendonly yes.*acceptVolatile/);
  });

  test('every node of a Cluster is checked, since any may come to hold the keys', async () => {
    const { url, nodes } = await during(startCluster());
    expect((await open(redisConfig(url))).durable).toBe(true);
    for (const node of nodes) {
      await node.cli('config', 'set', 'maxmemory-policy', 'allkeys-lru');
      await expect(open(redisConfig(url, { prefix: 'same' }))).rejects.toThrow(/noeviction/);
      await node.cli('config', 'set', 'maxmemory-policy', 'noeviction');
    }
  });
});

describe.skipIf(!hasRedis)('connecting', () => {
  test('TLS, a user, a password and a database number', async () => {
    const tls = certificate();
    const [ca, password] = [tls.cert, 'p@ss:/w#rd%'];
    const user = ['belay', 'on', `>${password}`, '~shop:*', '&shop:*', '+@all'];
    const redis = await during(startRedis({ tls, user }));
    const config = (secret, more) =>
      redisConfig(`rediss://belay:${encodeURIComponent(secret)}@127.0.0.1:${redis.port}/3`, {
        prefix: 'shop',
        ...more,
      });

    await run(await open(config(password, { ca })), write('k'), finished('a'));
    expect(await redis.cli('-n', 3, 'keys', 'shop:*:write:k')).not.toBe('');
    await expect(open(config(password))).rejects.toThrow(/self.signed certificate/);
    const refusal = await open(config('wrong-secret', { ca })).catch((error) => error);
    expect(refusal.message).toMatch(/WRONGPASS/);
    expect(refusal.message).not.toContain('wrong-secret');
  });

  test('a Cluster with TLS and a password', async () => {
    const tls = certificate();
    const { nodes } = await during(startCluster({ tls, 'tls-cluster': 'yes' }));
    for (const node of nodes) await node.cli('config', 'set', 'requirepass', 'secret');
    for (const prefix of 'abc') {
      const store = await open(redisConfig(`rediss://:secret@127.0.0.1:${nodes[0].port}`, { ca: tls.cert, prefix }));
      await run(store, write('k'), finished(prefix));
      expect(await peek(store, write('k'))).toEqual(finished(prefix));
    }
  });

  test('no server, no password, a replica and a newer format are each named', async () => {
    await expect(open(redisConfig(`redis://127.0.0.1:${await freePort()}`))).rejects.toThrow(/ECONNREFUSED/);
    const redis = await during(startRedis());
    await expect(open(redisConfig((await during(startReplica(redis))).url))).rejects.toThrow(/it is a replica/);
    await redis.cli('set', 'new:{new}', 2);
    await expect(open(redisConfig(redis.url, { prefix: 'new' }))).rejects.toThrow(/format 2: upgrade Belay/);
    await redis.cli('config', 'set', 'requirepass', 'secret');
    await expect(open(redisConfig(redis.url))).rejects.toThrow(/NOAUTH/);
  });
});

describe.skipIf(!hasRedis)('running', () => {
  test('a waiting copy is woken with no timer, and a wrong local clock does not matter', async () => {
    const config = redisConfig((await during(startRedis())).url);
    const [store, other] = [await open(config), await open(config, { clock: steppedClock({ now: 9e12 }) })];
    const first = await run(store, write('k'));
    const waiting = claim(other, write('k'));
    for (const _ of 'abc') await caughtUp(other);
    await store.writes.settle(first, finished('a'));
    expect(await waiting).toEqual(finished('a'));
  });

  test('a claim whose reply was lost is taken back, and results and records arrive once', async () => {
    const relay = await during(startRelay((await during(startRedis())).port));
    const store = await open(redisConfig(relay.url));
    const running = await run(store, write('running'));
    relay.mute();
    store.audit.append(record({ outcome: 'OK', tool: 'meanwhile' }));
    await expect(peek(store, write('refused'))).rejects.toThrow(/no answer/);
    await store.writes.settle(running, finished('kept'));
    relay.restore();
    await eventually(store, 'running').toEqual(finished('kept'));
    expect(await peek(store, write('refused'))).toEqual(WON);
    expect((await store.audit.read({ tool: 'meanwhile' }, { order: 'newest', limit: 9 })).records).toHaveLength(1);
  });

  test('a Redis that is out of memory refuses writes and loses no key', async () => {
    const redis = await during(startRedis());
    const store = await open(redisConfig(redis.url));
    await run(store, write('k'), finished('a'));
    await redis.cli('config', 'set', 'maxmemory', 1);
    await expect(peek(store, write('new'))).rejects.toThrow(/OOM/);
    await redis.cli('config', 'set', 'maxmemory', 0);
    await eventually(store, 'k').toEqual(finished('a'));
  });

  test('with `replicas`, a claim needs its replica', async () => {
    const primary = await during(startRedis());
    const replica = await during(startReplica(primary));
    const logs = [];
    await open(redisConfig(primary.url), { logs });
    expect(logs[0].message).toMatch(/failover may lose/);
    const config = redisConfig(primary.url, { replicas: 1 });
    const store = await open(config);
    await run(store, write('k'), finished('a'));
    await replica.cli('replicaof', 'no', 'one');
    await expect(peek(store, write('alone'))).rejects.toThrow(/only 0 of 1 replicas/);
    expect(await peek(await open({ ...config, url: replica.url, replicas: 0 }), write('k'))).toEqual(finished('a'));
  });

  test('a Cluster fails over, and the keys and wake-ups follow', async () => {
    const { url, nodes } = await during(startCluster({ replicas: 1, 'cluster-node-timeout': 2000 }));
    const config = redisConfig(url, { prefix: 'belay' });
    const waited = await open({ ...config, replicas: 1 });
    await eventually(waited, 'k').toEqual(WON);
    await run(waited, write('done'), finished('a'));
    await waited.close();
    const [store, other] = [await open(config), await open(config, { clock: steppedClock() })];
    for (const node of nodes) if ((await node.cli('exists', 'belay:{belay}')) === '1') await node.kill();

    for (const each of [store, other]) await eventually(each, 'done').toEqual(finished('a'));
    const first = await run(store, write('next'));
    const waiting = claim(other, write('next'));
    for (const _ of 'abc') await caughtUp(other);
    await store.writes.settle(first, finished('b'));
    expect(await waiting).toEqual(finished('b'));
  });

  test('what has expired leaves Redis', async () => {
    const redis = await during(startRedis());
    const store = await open(redisConfig(redis.url, { prefix: 'p', auditRetentionMs: 500 }));
    const writes = Array.from({ length: 300 }, async (_, n) => {
      await store.rates.admit([{ id: `caller ${n}`, limit: 5, windowMs: 500 }]);
      const attempt = write(`k${n}`, { keepMs: 500 });
      await run(store, attempt, n % 10 ? finished('a') : { state: 'unknown' });
      store.audit.append({ ...attempt.audit, outcome: 'OK' });
    });
    await Promise.all(writes);
    const kinds = async () => (await redis.cli('keys', 'p:{p}:*')).split('\n').map((key) => key.split(':')[2]);
    await expect
      .poll(async () => (await kinds()).sort(), { interval: 200 })
      .toEqual(['answer-bytes', 'answer-count', 'audit-first', 'audit-last', 'instance', 'instances']);
  });
});
