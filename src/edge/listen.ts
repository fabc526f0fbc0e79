import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Config } from '../config/types.js';
import { isLoopback } from '../config/values.js';
import { patiently } from '../runtime/waiting.js';
import type { HttpEdge } from './http.js';
import { nodeHandler } from './node.js';

/** Longer than clients and load balancers keep a connection, so that a write is never sent down one that is closing. */
const KEEP_ALIVE_MS = 125_000;
const BACKLOG = 4096;
/** How long clients get to read their last answers. */
const FLUSH_MS = 2000;

export interface Listening {
  readonly baseUrl: string;
  close(): Promise<void>;
}

export async function listen(edge: HttpEdge, { host, port }: Config['listen']): Promise<Listening> {
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, keepAlive: true, keepAliveInitialDelay: 30_000 },
    nodeHandler(edge, isLoopback(host)),
  );
  await once(server.listen({ host, port, backlog: BACKLOG }), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const reason =
      cause.code === 'EADDRINUSE' ? 'the port is in use. Choose another with --port or `listen`' : cause.message;
    throw new Error(`Cannot listen on ${host}:${port}: ${reason}.`, { cause });
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  const name = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return {
    baseUrl: `http://${name}:${bound}`,
    async close() {
      const sweeping = setInterval(() => server.closeIdleConnections(), 20);
      await patiently(FLUSH_MS, new Promise((closed) => server.close(closed)));
      clearInterval(sweeping);
      server.closeAllConnections();
    },
  };
}
