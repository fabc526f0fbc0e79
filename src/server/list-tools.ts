import { createLogger } from '../admin/log.js';
import type { Config } from '../config/types.js';
import type { ToolDescription } from '../protocol/messages.js';
import { systemClock } from '../runtime/clock.js';
import { Catalogue } from './catalogue.js';
import { listed } from './listing.js';
import { startServers } from './servers.js';

/** Every tool that a config serves, whatever the plan. It opens no store, and fails if a server cannot be listed. */
export async function listTools(config: Config): Promise<ToolDescription[]> {
  const host = {
    clock: systemClock,
    logger: createLogger('error'),
    stdio: false,
    authenticated: () => false,
    listChanged() {},
    soleClient: () => undefined,
  };
  const servers = await startServers(config, { tools: new Map(), factories: {} }, host, []);
  try {
    await Promise.all(servers.map(({ backend }) => backend.reach()));
    const unlisted = servers.find(({ backend }) => !backend.tools());
    if (unlisted) throw new Error(unlisted.backend.health.fault?.failure.message);
    const durable = config.store.type !== 'memory';
    return [...new Catalogue(config, servers, ({ tool }) => listed(tool, false, durable)).for().values()];
  } finally {
    await Promise.all(servers.map(({ backend }) => backend.close()));
  }
}
