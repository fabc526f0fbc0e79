import { isObject } from '../protocol/json.js';
import { parseWith } from './parse.js';
import { resolvePath } from './paths.js';
import { ConfigError, type Problem } from './problems.js';
import { serverSchema } from './server-schema.js';
import { transportOf } from './servers.js';
import { flag } from './values.js';

/** Such an entry needs neither its variables nor its program. */
export const isSwitchedOff = (entry: unknown): boolean =>
  isObject(entry) && flag.safeParse(entry.enabled).data === false;

/** Only the library has servers that are neither a command nor a URL. */
export const transportProblems = (name: string, entry: unknown): Problem[] =>
  isObject(entry) && entry.command === undefined && entry.url === undefined
    ? [{ path: ['servers', name], message: 'Give `command` or `url`.' }]
    : [];

/** The mistakes in one entry of a file's `servers`, taken by itself. */
export function serverProblems(name: string, entry: unknown, baseDir: string): readonly Problem[] {
  try {
    transportOf(name, parseWith(serverSchema, entry, ['servers', name]), baseDir);
    return transportProblems(name, entry);
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}

/** A host's file may list the Belay that serves that same file, which would then start itself without end. */
export function loopProblems(
  name: string,
  entry: unknown,
  { file, folder }: { file: string; folder: string },
): Problem[] {
  const args = isObject(entry) && Array.isArray(entry.args) ? entry.args.map(String) : [];
  const namesFile = (arg: string) => resolvePath(folder, arg.replace(/^--config=/, '')) === resolvePath('.', file);
  return args.includes('serve') && args.some(namesFile)
    ? [{ path: ['servers', name], message: 'It starts Belay on this same file.' }]
    : [];
}
