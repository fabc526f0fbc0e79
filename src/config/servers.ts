import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { expandHome, resolvePath } from './paths.js';
import { ConfigError } from './problems.js';
import type { ServerEntry } from './server-schema.js';
import type { ServerSettings, Transport } from './types.js';

export function serverSettings(name: string, entry: ServerEntry): ServerSettings {
  const { prefix, isolation, maxInstances, concurrency, queue, breaker, roots, failureWhen } = entry;
  return {
    name,
    prefix,
    isolation,
    maxInstances,
    idleMs: entry.idle,
    concurrency,
    queue,
    breaker: typeof breaker === 'object' ? { failures: breaker.failures, cooldownMs: breaker.cooldown } : undefined,
    roots,
    startTimeoutMs: entry.startTimeout,
    failureWhen,
  };
}

export function transportOf(name: string, entry: ServerEntry, baseDir: string): Transport | undefined {
  if (entry.url) return { type: entry.type === 'sse' ? 'sse' : 'http', url: entry.url, headers: entry.headers ?? {} };
  if (!entry.command) return undefined;
  return {
    type: 'stdio',
    command: expandHome(entry.command),
    args: entry.args ?? [],
    env: { ...(entry.envFile ? readEnvFile(name, resolvePath(baseDir, entry.envFile)) : {}), ...entry.env },
    cwd: resolvePath(baseDir, entry.cwd ?? '.'),
  };
}

function readEnvFile(server: string, file: string): Record<string, string> {
  try {
    return parseEnv(new TextDecoder().decode(readFileSync(file))) as Record<string, string>;
  } catch (error) {
    const message = `Cannot read this file (${(error as NodeJS.ErrnoException).code}).`;
    throw new ConfigError([{ path: ['servers', server, 'envFile'], message }]);
  }
}
