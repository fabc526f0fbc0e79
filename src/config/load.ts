import { existsSync, realpathSync } from 'node:fs';
import { sha256 } from '../runtime/sha256.js';
import { applyOverrides, givesServer, type Overrides, optionAt, transportScope } from './overrides.js';
import { parseConfig } from './parse.js';
import { stateFolder } from './paths.js';
import { ConfigError, describeProblem, type Problem, pathId } from './problems.js';
import { readSource, type Source } from './source.js';
import type { Config, ServerConfig } from './types.js';

export interface LoadOptions extends Overrides {
  readonly file?: string;
}

export const DEFAULT_FILE = 'belay.yaml';

/** The file that `loadConfig` reads, if any. */
export function configPath(options: LoadOptions = {}): string | undefined {
  if (options.file !== undefined || givesServer(options)) return options.file;
  return [DEFAULT_FILE, 'belay.yml', 'belay.json'].find((file) => existsSync(file));
}

/** Reads the config that a command was given. Throws a `ConfigError` that places every mistake. */
export function loadConfig(options: LoadOptions = {}): Config {
  const file = configPath(options);
  const source = file === undefined ? undefined : readSource(file, { withServers: !givesServer(options) });
  const place = (problem: Problem): Problem => {
    const option = optionAt(problem.path, options);
    return option ? { place: option, path: [], message: problem.message } : (source?.place(problem) ?? problem);
  };

  const problems = [...(source?.problems ?? [])];
  // An unset variable leaves a value that is wrong for no reason of its own.
  const reported = new Set(source?.unexpanded.map(pathId));
  let config: Config | undefined;
  try {
    config = parseConfig(applyOverrides(source?.settings ?? {}, options), {
      baseDir: source?.folder,
      storeDir: source?.hosted ? stateFolder() : undefined,
    });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    for (const problem of error.problems) if (!reported.has(pathId(problem.path))) problems.push(place(problem));
  }
  if (!config || problems.length > 0) throw new ConfigError(problems.sort(byLine));
  return {
    ...config,
    servers: config.servers.map((server) => ({ ...server, keyScope: keyScope(server, options, source) })),
    warnings: [...(source?.warnings ?? []).map(describeProblem), ...config.warnings],
  };
}

const lineOf = ({ place }: Problem) => Number(/:(\d+)$/.exec(place ?? '')?.[1] ?? 0);
const byLine = (a: Problem, b: Problem) => lineOf(a) - lineOf(b);

function keyScope({ name, transport }: ServerConfig, options: LoadOptions, source?: Source): string {
  if (transport && givesServer(options)) return transportScope(transport);
  // Hosts' files share one store, and many have a server of the same name.
  const sharesStore = source?.hosted && source.settings.store === undefined;
  return sharesStore ? `${name}@${sha256(realpathSync(source.file)).slice(0, 16)}` : name;
}
