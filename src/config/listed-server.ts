import { parseWith } from './parse.js';
import { ConfigError, type Problem } from './problems.js';
import { serverSchema } from './server-schema.js';
import { transportOf } from './servers.js';
import { flag, isMapping } from './values.js';

/** Such an entry needs neither its variables nor its program. */
export const isSwitchedOff = (entry: unknown): boolean =>
  isMapping(entry) && flag.safeParse(entry.enabled).data === false;

/** Only the library has servers that are neither a command nor a URL. */
export const transportProblems = (name: string, entry: unknown): Problem[] =>
  isMapping(entry) && entry.command === undefined && entry.url === undefined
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
