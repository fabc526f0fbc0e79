import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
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
export async function startRedis({ tls, ...settings } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'belay-redis-'));
  const port = await freePort();
  const listening = tls ? { port: 0, 'tls-port': port, 'tls-auth-clients': 'no' } : { port };
  const files = tls && { 'tls-cert-file': tls.cert, 'tls-key-file': tls.key, 'tls-ca-cert-file': tls.cert };
  const safe = { save: '', appendonly: 'yes', appendfsync: 'always' };
  const all = { dir, bind: '127.0.0.1', ...listening, ...files, ...safe, ...settings };
  const cli = ['-p', port, ...(tls ? ['--tls', '--cacert', tls.cert] : [])];
  const args = Object.entries(all).flatMap(([name, value]) => [`--${name}`, ...[value].flat().map(String)]);
  const redis = {
    port,
    url: `${tls ? 'rediss' : 'redis'}://127.0.0.1:${port}`,
    cli: async (...command) => (await promisify(execFile)('redis-cli', [...cli, ...command].map(String))).stdout.trim(),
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

/** A network path to a local port. While it is muted, commands still arrive and their replies are lost. */
export async function startRelay(port) {
  const sockets = new Set();
  let muted = false;
  const server = createServer({ noDelay: true }, (client) => {
    const redis = connect({ port, host: '127.0.0.1', noDelay: true });
    client.pipe(redis).on('data', (reply) => muted || client.write(reply));
    sockets.add(client);
    const end = () => {
      sockets.delete(client);
      client.destroy();
      redis.destroy();
    };
    for (const socket of [client, redis]) socket.on('error', end).on('close', end);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const restore = () => {
    muted = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `redis://127.0.0.1:${server.address().port}`,
    mute() {
      muted = true;
    },
    restore,
    stop() {
      restore();
      server.close();
    },
  };
}
