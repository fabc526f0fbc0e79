import type { z } from 'zod';
import { isObject } from '../protocol/json.js';
import { conflicts, doubts } from './consistency.js';
import { resolvePath, stateFolder } from './paths.js';
import { policySchema } from './policy-schema.js';
import { ConfigError, defaultMessage, describeProblem, type Path, problemsOf } from './problems.js';
import { configSchema, MAY_BE_EMPTY, type Settings } from './schema.js';
import { serverSchema } from './server-schema.js';
import { serverSettings, transportOf } from './servers.js';
import type { Config, PolicySettings, ServerSettings, StoreConfig } from './types.js';

export { ConfigError } from './problems.js';

export type ConfigInput = z.input<typeof configSchema>;
export type PolicyInput = z.input<typeof policySchema>;

export interface ParseOptions {
  /** What paths are relative to, and where the default store goes. Without it: the working and the state folder. */
  readonly baseDir?: string;
  /** The application checks tokens itself, so any host may be listened on. */
  readonly authenticated?: boolean;
  /** Where the default store goes, if not in `baseDir`. */
  readonly storeDir?: string;
}

/** Checks a config and fills in its defaults. Throws a `ConfigError` that lists every mistake. */
export function parseConfig(input: unknown, options: ParseOptions = {}): Config {
  const { baseDir = process.cwd(), authenticated = false, storeDir = options.baseDir ?? stateFolder() } = options;
  const settings = checkSettings(input === undefined ? {} : input, authenticated);
  const { listen, dialect, auth, scopes, limits, defaults, allowedOrigins, allowedHosts, publicUrl, log } = settings;
  return {
    listen,
    store: storeOf(settings, baseDir, storeDir),
    dialect,
    servers: Object.entries(settings.servers)
      .filter(([, entry]) => entry.enabled)
      .map(([name, entry]) => ({
        ...serverSettings(name, entry),
        keyScope: name,
        transport: transportOf(name, entry, baseDir),
      })),
    auth: auth === 'none' ? undefined : auth,
    scopes: { ...scopes, implies: mapOf(scopes.implies) },
    plans: mapOf(settings.plans),
    orgs: mapOf(settings.orgs),
    limits,
    defaults,
    tools: mapOf(settings.tools),
    allowedOrigins,
    allowedHosts,
    publicUrl,
    maxRequestBytes: settings.maxRequest,
    maxCalls: settings.maxCalls,
    sessions: { idleMs: settings.sessions.idle, max: settings.sessions.max },
    drainMs: settings.drain,
    admin: settings.admin ?? {},
    log,
    warnings: [...doubts(settings, authenticated)].map(describeProblem),
  };
}

/** Checks the policy keys of a `defineTool`. `where` starts the message of each mistake. */
export const parsePolicy = (input: unknown, where: string): PolicySettings => parseWith(policySchema, input, [where]);

export const defaultServerSettings = (name: string): ServerSettings => serverSettings(name, serverSchema.parse({}));

export function parseWith<Schema extends z.ZodType>(schema: Schema, input: unknown, base: Path = []): z.output<Schema> {
  const result = schema.safeParse(input, { error: defaultMessage });
  if (!result.success) throw new ConfigError(problemsOf(result.error.issues, base));
  return result.data;
}

function checkSettings(input: unknown, authenticated: boolean): Settings {
  if (!isObject(input)) return parseWith(configSchema, input);
  const sections = Object.entries(input).filter(([key, value]) => value !== null || !MAY_BE_EMPTY.has(key));
  const result = configSchema.safeParse(Object.fromEntries(sections), { error: defaultMessage });
  const problems = problemsOf(result.error?.issues ?? []);
  const faulty = new Set(problems.map(({ path }) => path[0]));
  const sound =
    result.data ??
    configSchema.parse(
      Object.fromEntries(sections.filter(([key]) => Object.hasOwn(configSchema.shape, key) && !faulty.has(key))),
    );
  const all = [...problems, ...conflicts(sound, authenticated || input.auth !== undefined)];
  if (all.length > 0) throw new ConfigError(all);
  return sound;
}

const mapOf = <Value>(record: Record<string, Value>) => new Map(Object.entries(record));

function storeOf({ store, audit }: Settings, baseDir: string, storeDir: string): StoreConfig {
  const { url: location, maxStored, prefix, ca, acceptVolatile, replicas } = store;
  const limits = { maxStoredBytes: maxStored, auditRetentionMs: audit.retention };
  switch (location?.type) {
    case undefined:
      return { ...limits, type: 'sqlite', path: resolvePath(storeDir, 'belay.db') };
    case 'sqlite':
      return { ...limits, type: 'sqlite', path: resolvePath(baseDir, location.path) };
    case 'memory':
      return { ...limits, ...location };
    case 'redis':
      return { ...limits, ...location, prefix, ca: ca && resolvePath(baseDir, ca), acceptVolatile, replicas };
  }
}
