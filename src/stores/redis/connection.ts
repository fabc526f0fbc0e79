import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import type { StoreConfig } from '../../config/types.js';

export type RedisConfig = StoreConfig & { type: 'redis' };
export type Client = Redis | Cluster;

const RECONNECT_MS = 200;
const CONNECT_MS = 5000;

/** Names the server, without its credentials. */
export function nameOf({ url }: RedisConfig): string {
  const { protocol, host } = new URL(url);
  return `The store ${protocol}//${host}`;
}

/** Rejects when real I/O takes too long. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    // After a stall in this process, timers run before an answer that has long been waiting is read.
    timer = setTimeout(() => setImmediate(reject, new Error(`no answer in ${Math.round(ms)} ms`)), ms);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

function optionsFor(config: RedisConfig) {
  const url = new URL(config.url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const db = Number(url.pathname.slice(1));
  if (!Number.isInteger(db)) throw new Error("the URL's path must be a database number");
  const tls = { ca: config.ca && readFileSync(config.ca), servername: isIP(host) ? undefined : host };
  const options = {
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    tls: url.protocol === 'rediss:' ? tls : undefined,
    protocol: 2,
    connectTimeout: 2000,
    disconnectTimeout: 200,
    // A step is never sent again behind our back, nor held for a server that is away.
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
  } satisfies RedisOptions;
  return { address: { host, port: Number(url.port || 6379) }, db, options };
}

/** Waits for a lazy client's first connection, and rejects with its real cause rather than "connection is closed". */
export async function ready<C extends Client>(client: C): Promise<C> {
  let cause: unknown;
  client.on('error', (error: Error) => {
    cause ??= error;
  });
  try {
    await within(CONNECT_MS, client.connect());
    if (cause) throw cause;
    return client;
  } catch (error) {
    client.disconnect();
    throw cause ?? error;
  }
}

/** Connects to a standalone server or, if that is what answers, to its whole Cluster. */
export async function connect(config: RedisConfig): Promise<Client> {
  const { address, db, options } = optionsFor(config);
  const lazy = { lazyConnect: true, enableOfflineQueue: false };
  const single = await ready(new Redis({ ...address, ...options, ...lazy, db, retryStrategy: () => RECONNECT_MS }));
  let standalone = false;
  try {
    standalone = !(await within(CONNECT_MS, single.info('cluster'))).includes('cluster_enabled:1');
  } finally {
    if (!standalone) single.disconnect();
  }
  if (standalone) return single;
  return ready(
    new Cluster([address], {
      ...lazy,
      redisOptions: options,
      clusterRetryStrategy: () => RECONNECT_MS,
      retryDelayOnFailover: 0,
      retryDelayOnClusterDown: 0,
      maxRedirections: 3,
      // A certificate is for the host's name, not for its address.
      dnsLookup: (hostname, done) => done(null, hostname),
    }),
  );
}
