import type { Config, ServerConfig, StoreConfig } from './types.js';

const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** A config at a glance. Arguments and the paths of URLs are left out, since people keep secrets there. */
export function summarise(config: Config): string {
  const { listen, auth, store, servers, tools, limits, dialect } = config;
  const callers = auth
    ? [count(auth.tokens.length, 'token'), ...(auth.jwt ? [`JWTs from ${auth.jwt.issuer}`] : [])].join(' and ')
    : 'anyone who can connect';
  const rows: [label: string, text: string][] = [
    ['Listens', `http://${listen.host.includes(':') ? `[${listen.host}]` : listen.host}:${listen.port}/mcp`],
    ['Callers', callers],
    ['Store', describeStore(store)],
    ['Dialect', dialect],
    ['Policy', `${count(tools.size, 'tool rule')}, ${count(limits.length, 'limit')} across tools`],
    ...servers.map((server): [string, string] => ['Server', describeServer(server)]),
  ];
  return rows.map(([label, text]) => `  ${label.padEnd(9)}${text}`).join('\n');
}

function describeStore(store: StoreConfig): string {
  if (store.type === 'memory') return 'memory (keys are lost at exit)';
  return store.type === 'sqlite' ? `sqlite, ${store.path}` : `redis, ${new URL(store.url).host}`;
}

function describeServer({ name, transport }: ServerConfig): string {
  if (transport?.type === 'stdio')
    return `${name}: ${transport.command}, with ${count(transport.args.length, 'argument')}`;
  return transport ? `${name}: ${transport.type}, ${new URL(transport.url).origin}` : name;
}
