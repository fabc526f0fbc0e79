import { dirname, resolve } from 'node:path';
import { isObject } from '../protocol/json.js';
import { readDocument } from './document.js';
import { readHostFile } from './host-file.js';
import { isSwitchedOff, loopProblems, serverProblems, transportProblems } from './listed-server.js';
import { ConfigError, type Path, type Problem } from './problems.js';
import { expandVariables } from './variables.js';

/** A config file, read and expanded but not yet checked. */
export interface Source {
  readonly file: string;
  /** What relative paths start from. */
  readonly folder: string;
  /** Whether it is a desktop host's or an editor's. */
  readonly hosted: boolean;
  readonly settings: Record<string, unknown>;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** The values that hold an unset variable. */
  readonly unexpanded: readonly Path[];
  /** Gives a problem in `settings` its file, its line and its key as the file spells it. */
  place(problem: Problem): Problem;
}

/** Reads a file in either spelling, and leaves its variables as they are. */
export function readUnexpanded(file: string): Source {
  const document = readDocument(file);
  const host = readHostFile(document);
  const settings = host?.value ?? document.value;
  if (!isObject(settings)) {
    // An editor that is saving leaves an empty file for a moment, which must not reload as "no auth".
    const message = settings === null ? 'The file has no settings.' : 'Expected a mapping of keys, such as `servers:`.';
    throw new ConfigError([document.place({ path: [], message })]);
  }
  return {
    file,
    folder: host?.folder ?? dirname(resolve(file)),
    hosted: host !== undefined,
    settings,
    problems: document.problems,
    warnings: (host?.warnings ?? []).map(document.place),
    unexpanded: [],
    place: (problem) => document.place({ ...problem, path: host?.sourcePath(problem.path) ?? problem.path }),
  };
}

/** `withServers` is false when the command line gives the server. */
export function readSource(file: string, { withServers }: { withServers: boolean }): Source {
  let source = readUnexpanded(file);
  const enabled = serversOf(source).filter(([, entry]) => !isSwitchedOff(entry));
  if (isObject(source.settings.servers)) source = withEntries(source, withServers ? enabled : []);
  if (!withServers && enabled.length > 0) {
    const unused = source.place({ path: ['servers'], message: 'Not served, since the command line gives a server.' });
    source = { ...source, warnings: [...source.warnings, unused] };
  }
  if (source.hosted) {
    source = withoutFaultyServers(source, (name, entry) => {
      const { value, problems } = expandVariables(entry, ['servers', name]);
      if (problems.length > 0) return problems;
      return [...serverProblems(name, value, source.folder), ...loopProblems(name, value, source)];
    });
  }
  const { value, problems: unset } = expandVariables(source.settings);
  const incomplete = serversOf(source).flatMap(([name, entry]) => transportProblems(name, entry));
  return {
    ...source,
    settings: value as Source['settings'],
    problems: [...source.problems, ...[...unset, ...incomplete].map(source.place)],
    unexpanded: unset.map(({ path }) => path),
  };
}

type Entries = [name: string, entry: unknown][];

export const serversOf = ({ settings }: Source): Entries =>
  isObject(settings.servers) ? Object.entries(settings.servers) : [];

export const withEntries = (source: Source, entries: Entries): Source => ({
  ...source,
  settings: { ...source.settings, servers: Object.fromEntries(entries) },
});

/** One bad entry in a host's file costs only a warning, unless it leaves nothing to serve. */
export function withoutFaultyServers(
  source: Source,
  check: (name: string, entry: unknown) => readonly Problem[],
): Source {
  const faults: Problem[] = [];
  const sound = serversOf(source).filter(([name, entry]) => {
    const found = check(name, entry);
    faults.push(...found.map(source.place));
    return found.length === 0;
  });
  const rest = withEntries(source, sound);
  if (sound.length === 0) return { ...rest, problems: [...source.problems, ...faults] };
  const leftOut = faults.map((fault) => ({ ...fault, message: `${fault.message} This server is left out.` }));
  return { ...rest, warnings: [...source.warnings, ...leftOut] };
}
