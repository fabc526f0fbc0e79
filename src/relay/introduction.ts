import { asObject, type JsonObject } from '../protocol/json.js';
import { TASKS } from '../protocol/messages.js';
import { VERSION } from '../runtime/version.js';
import type { Relayed } from './upstreams.js';

const BELAY = { name: 'mcp-belay', version: VERSION };

/** Before one server, Belay goes by that server's name. */
export const serverInfo = (servers: readonly Relayed[]): JsonObject =>
  (servers.length === 1 && servers[0]?.backend.profile?.serverInfo) || BELAY;

export function instructions(servers: readonly Relayed[]): string | undefined {
  const texts = servers.flatMap(({ backend, prefix }) => {
    const text = backend.profile?.instructions;
    if (!text) return [];
    return prefix ? `For the tools whose names start with ${prefix}_:\n${text}` : text;
  });
  return texts.length === 0 ? undefined : texts.join('\n\n');
}

/** What any of the servers can do. Every list may change, if only by a reload or a restart. */
export function capabilities(servers: readonly Relayed[]): JsonObject {
  const declared = servers.map(({ backend }) => backend.profile?.capabilities ?? {});
  const combined = (name: string): JsonObject | undefined =>
    declared.some((own) => own[name]) ? Object.assign({}, ...declared.map((own) => asObject(own[name]))) : undefined;
  const extensions = combined('extensions');
  const subscribe = declared.some((own) => asObject(own.resources)?.subscribe) || undefined;
  return {
    tools: { listChanged: true },
    prompts: combined('prompts') && { listChanged: true },
    resources: combined('resources') && { listChanged: true, subscribe },
    logging: combined('logging'),
    completions: combined('completions'),
    experimental: combined('experimental'),
    extensions: extensions && { ...extensions, [TASKS]: undefined },
  };
}
