import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import which from 'which';
import type { Problem } from './problems.js';
import type { Config } from './types.js';

/** What a valid config names and this machine lacks. It starts nothing and connects to nothing. */
export function* missingOnThisMachine({ servers, store }: Config): Generator<Problem> {
  if (store.type === 'redis' && store.ca && !existsSync(store.ca)) {
    yield { path: ['store', 'ca'], message: `There is no file ${store.ca}.` };
  }
  for (const { name, transport } of servers) {
    if (transport?.type !== 'stdio') continue;
    const { command, cwd, env } = transport;
    if (!existsSync(cwd)) {
      yield { path: ['servers', name, 'cwd'], message: `There is no folder ${cwd}.` };
    } else if (!which.sync(isPath(command) ? resolve(cwd, command) : command, { path: env.PATH, nothrow: true })) {
      yield { path: ['servers', name, 'command'], message: notFound(command, cwd) };
    }
  }
}

const isPath = (command: string) => basename(command) !== command;

function notFound(command: string, cwd: string): string {
  if (isPath(command) && existsSync(resolve(cwd, command))) return `"${command}" is not an executable file.`;
  // What follows a space is probably arguments, which may hold a secret.
  const [program] = command.split(/\s/, 1);
  if (program !== command) return `The command "${program} ..." was not found. Arguments go in \`args\`.`;
  return `The command "${command}" was not found${isPath(command) ? '' : ' on PATH'}. Install it, or give its full path.`;
}
