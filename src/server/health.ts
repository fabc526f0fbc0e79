import type { ServerStatus } from '../admin/status.js';
import type { HttpReply } from '../edge/http-types.js';
import type { Server } from './servers.js';

export function serverStatus({ backend, breaker }: Server): ServerStatus {
  const { state, fault, instances, restarts } = backend.health;
  const { name } = backend.config;
  return {
    name,
    state,
    fault: fault?.failure.message,
    era: backend.profile?.era,
    breaker: breaker?.open ? 'open' : 'closed',
    instances,
    restarts,
  };
}

export const jsonReply = (status: number, body: unknown): HttpReply => ({
  status,
  headers: { 'content-type': 'application/json', 'cache-control': 'no-store' },
  body: JSON.stringify(body),
});

/** Ready while any server can take a call. It needs no token, so the reasons stay in the console and the log. */
export function readiness(servers: readonly Server[], storeFault: string | undefined, draining: boolean): HttpReply {
  const states = servers.map(({ backend }) => [backend.config.name, backend.health.state]);
  const ready = !draining && (states.length === 0 || states.some(([, state]) => state === 'up'));
  return jsonReply(ready ? 200 : 503, {
    ready,
    draining,
    store: storeFault ? 'down' : 'up',
    servers: Object.fromEntries(states),
  });
}
