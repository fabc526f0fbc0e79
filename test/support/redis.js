import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** Set REDIS_SERVER to test another build, such as `valkey-server`. */
export const REDIS_SERVER = process.env.REDIS_SERVER ?? 'redis-server';

/** A port below the range that the system hands out, so that nothing takes it while its server restarts. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 600) throw new Error(`Redis never reached: ${condition}`);
    await sleep(100);
  }
}

/** Starts a real server on loopback, with the settings that Belay asks for unless `settings` says otherwise. */
export async function startRedis(settings = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'belay-redis-'));
  const port = await freePort();
  const all = { port, dir, bind: '127.0.0.1', save: '', appendonly: 'yes', appendfsync: 'always', ...settings };
  const args = Object.entries(all).flatMap(([name, value]) => [`--${name}`, ...[value].flat().map(String)]);
  const redis = {
    port,
    url: `redis://127.0.0.1:${port}`,
    cli: async (...command) =>
      (await promisify(execFile)('redis-cli', ['-p', port, ...command].map(String))).stdout.trim(),
    start() {
      redis.child = spawn(REDIS_SERVER, args, { stdio: ['ignore', 'pipe', 'inherit'] });
      redis.exited = once(redis.child, 'exit');
      let log = '';
      return new Promise((resolve, reject) => {
        redis.child.stdout.on('data', (chunk) => {
          log = log.slice(-2000) + chunk;
          if (log.includes('Ready to accept connections')) resolve(redis);
        });
        redis.exited.then(() => reject(new Error(`${REDIS_SERVER} exited:\n${log}`)), reject);
      });
    },
    async kill() {
      redis.child.kill('SIGKILL');
      await redis.exited;
    },
    async stop() {
      await redis.kill();
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return redis.start();
}

export async function startReplica(primary) {
  await primary.cli('config', 'set', 'repl-diskless-sync-delay', 0);
  const replica = await startRedis({ replicaof: ['127.0.0.1', primary.port] });
  await until(async () => (await primary.cli('info', 'replication')).includes('state=online'));
  return replica;
}

/** Starts a Cluster of three primaries, and `replicas` for each. */
export async function startCluster({ replicas = 0, ...settings } = {}) {
  const start = async () =>
    startRedis({
      'cluster-enabled': 'yes',
      'cluster-port': await freePort(),
      'repl-diskless-sync-delay': 0,
      ...settings,
    });
  const nodes = await Promise.all(Array.from({ length: 3 * (1 + replicas) }, start));
  const addresses = nodes.map(({ port }) => `127.0.0.1:${port}`);
  await nodes[0].cli('--cluster', 'create', ...addresses, '--cluster-replicas', replicas, '--cluster-yes');
  for (const node of nodes) {
    await until(async () => (await node.cli('cluster', 'info')).includes('cluster_state:ok'));
    await until(async () => !(await node.cli('info', 'replication')).includes('master_link_status:down'));
  }
  return { nodes, url: nodes[0].url, stop: () => Promise.all(nodes.map((node) => node.stop())) };
}
