import type { Backend, Host } from '../backends/backend.js';
import { Dialler } from '../backends/dialler.js';
import { localBackend } from '../backends/local.js';
import type { LocalTool } from '../backends/local-tools.js';
import { Upstream } from '../backends/upstream.js';
import type { SdkServerFactory } from '../backends/wires/in-process.js';
import { defaultServerSettings } from '../config/parse.js';
import type { Config, ServerConfig } from '../config/types.js';
import { Breaker } from '../guards/breaker.js';
import { Slots } from '../guards/concurrency.js';
import { hostSafe } from './names.js';

/** The server that the application's own tools belong to. */
export const LOCAL = 'local';

/** A backend, with the state of the guards that belong to it. It outlives a reload that leaves its settings alone. */
export interface Server {
  readonly backend: Backend;
  readonly prefix: string;
  readonly breaker: Breaker | undefined;
  readonly slots: Slots;
}

/** What runs in this process. */
export interface OwnServers {
  readonly tools: ReadonlyMap<string, LocalTool>;
  readonly factories: Readonly<Record<string, SdkServerFactory>>;
}

/** Starts the servers of a config, but for those in `running` whose settings are the same. */
export async function startServers(
  config: Config,
  own: OwnServers,
  host: Host,
  running: readonly Server[],
): Promise<Server[]> {
  const planned = await Promise.all(
    serverConfigs(config, own).map(async (settings) => {
      const earlier = running.find(({ backend }) => backend.config.name === settings.name);
      const kept = JSON.stringify(earlier?.backend.config) === JSON.stringify(settings) ? earlier : undefined;
      const source = settings.transport ?? own.factories[settings.name];
      return {
        settings,
        earlier,
        kept,
        upstream: source !== undefined,
        dialler: source && !kept ? await Dialler.for(source) : undefined,
      };
    }),
  );
  const several = planned.filter(({ upstream }) => upstream).length > 1;
  return planned.map(({ settings, earlier, kept, upstream, dialler }) => {
    const prefix = hostSafe(settings.prefix ?? (several && upstream ? settings.name : ''));
    if (kept) return { ...kept, prefix };
    return {
      backend: dialler ? new Upstream(settings, dialler, host) : localBackend(settings, own.tools, host.logger),
      prefix,
      breaker: upstream && settings.breaker ? new Breaker(settings.breaker, host.clock) : undefined,
      slots: earlier?.slots ?? new Slots(),
    };
  });
}

function serverConfigs({ servers }: Config, { tools, factories }: OwnServers): ServerConfig[] {
  const inProcess = [...(tools.size > 0 ? [LOCAL] : []), ...Object.keys(factories)];
  if (new Set(inProcess).size < inProcess.length)
    throw new Error(`The server name ${LOCAL} is taken by the application's own tools.`);
  for (const { name, transport } of servers) {
    if (transport && inProcess.includes(name))
      throw new Error(`servers.${name}: It runs in this process, so it takes no command or url.`);
    if (!transport && !inProcess.includes(name)) throw new Error(`servers.${name}: It needs a command or a url.`);
  }
  return [
    ...inProcess.map(
      (name) => servers.find((server) => server.name === name) ?? { ...defaultServerSettings(name), keyScope: name },
    ),
    ...servers.filter(({ transport }) => transport),
  ];
}
