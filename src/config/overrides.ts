import { resolve } from 'node:path';
import { isObject } from '../protocol/json.js';
import { sha256 } from '../runtime/sha256.js';
import { resolvePath } from './paths.js';
import type { Path } from './problems.js';
import { readLocation } from './store-schema.js';
import type { Transport } from './types.js';

/** What the command line says, which outranks the file. */
export interface Overrides {
  readonly host?: string;
  readonly port?: number | string;
  readonly store?: string;
  readonly dialect?: string;
  readonly url?: string;
  readonly command?: readonly string[];
}

/** The name of the server that `--url` or `-- COMMAND` gives. */
export const DEFAULT_SERVER = 'default';

export const givesServer = ({ url, command }: Overrides): boolean => url !== undefined || Boolean(command?.length);

export function serverEntry({ url, command: [command, ...args] = [] }: Overrides): Record<string, unknown> {
  if (url !== undefined && command !== undefined) throw new Error('Give --url or -- COMMAND, not both.');
  return url === undefined ? { command, args, cwd: resolve() } : { url };
}

export function applyOverrides(settings: Record<string, unknown>, overrides: Overrides): Record<string, unknown> {
  const { host, port, store, dialect } = overrides;
  const result = { ...settings };
  const listen = result.listen ?? {};
  if (isObject(listen)) {
    result.listen = { ...listen, ...(host !== undefined && { host }), ...(port !== undefined && { port }) };
  }
  if (dialect !== undefined) result.dialect = dialect;
  if (store !== undefined) {
    // A path on the command line starts from the working folder, not the file's.
    const location = readLocation(store);
    const url = location?.type === 'sqlite' ? `sqlite:${resolvePath('.', location.path)}` : store;
    result.store = { ...(isObject(result.store) && result.store), url };
  }
  if (givesServer(overrides)) result.servers = { [DEFAULT_SERVER]: serverEntry(overrides) };
  return result;
}

/** The option that set the value at `path`, if one did. */
export function optionAt([section, key]: Path, overrides: Overrides): string | undefined {
  if (section === 'servers' && givesServer(overrides)) return overrides.url === undefined ? '-- COMMAND' : '--url';
  const name = section === 'listen' ? key : section === 'store' && key !== 'url' ? undefined : section;
  const option = (['host', 'port', 'store', 'dialect'] as const).find((each) => each === name);
  return option && overrides[option] !== undefined ? `--${option}` : undefined;
}

/** Tells apart unnamed servers, whose keys share the store in the state folder. */
export const transportScope = (transport: Transport): string =>
  sha256(
    JSON.stringify(transport.type === 'stdio' ? [transport.command, transport.args, transport.cwd] : transport.url),
  ).slice(0, 32);
