import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isObject } from '../protocol/json.js';
import { SERVER_KEYS } from './server-schema.js';
import { nearest } from './spelling.js';
import { flag } from './values.js';

type Entry = Record<string, unknown>;

/** Hosts' names for Belay's keys. */
export const SYNONYMS = new Map([
  ['transportType', 'type'],
  ['transport', 'type'],
  ['environment', 'env'],
  ['serverUrl', 'url'],
  ['httpUrl', 'url'],
]);

const TYPES = new Map([
  ['local', 'stdio'],
  ['remote', 'http'],
  ['streamablehttp', 'http'],
]);

const FILTER = 'Ignored: Belay serves all its tools. To hide one, give it `enabled: false` under `tools`.';

/** Hosts' keys that have no effect here, with a warning where the user would miss that effect. */
export const HOST_KEYS = new Map([
  ['timeout', "Ignored, since hosts differ on its unit. Belay's own is `defaults.timeout`."],
  ['oauth', 'Ignored: Belay does not sign in to servers. Give it a credential in `headers`.'],
  ...['tools', 'disabledTools', 'includeTools', 'excludeTools'].map((key) => [key, FILTER] as const),
  ...['disabled', 'alwaysAllow', 'autoApprove'].map((key) => [key, undefined] as const),
]);

const changesNothing = (value: unknown) =>
  [undefined, null, false, '', '*'].includes(Array.isArray(value) ? value.join() : (value as string));

/** Respells one server of a host's file as Belay spells it. `warn` hears of each key whose loss matters. */
export function translateEntry(source: Entry, folder: string, warn: (key: string, message: string) => void): Entry {
  const entry: Entry = {};
  for (const [key, value] of Object.entries(source)) {
    const ours = SYNONYMS.get(key) ?? key;
    if (SERVER_KEYS.includes(ours)) {
      // Hosts' forms write out the fields of the other transport, empty.
      const empty = value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
      if (!empty || ours === 'prefix') entry[ours] ??= value;
      continue;
    }
    const meant = HOST_KEYS.has(key) ? undefined : nearest(key, [...SERVER_KEYS, 'disabled']);
    const warning = meant ? `Ignored. Did you mean "${meant}"?` : HOST_KEYS.get(key);
    if (warning && !changesNothing(value)) warn(key, warning);
  }
  if (typeof entry.type === 'string') {
    const type = entry.type.toLowerCase().replace(/[-_]/g, '');
    entry.type = TYPES.get(type) ?? type;
  }
  // In an editor's `env`, null leaves a variable unset.
  if (isObject(entry.env)) entry.env = Object.fromEntries(Object.entries(entry.env).filter(([, set]) => set !== null));
  const disabled = flag.safeParse(source.disabled ?? false);
  // A `disabled` that is neither true nor false is reported, not taken for false.
  if (!disabled.success) entry.enabled = source.disabled;
  if (disabled.data) entry.enabled = false;
  if (entry.url && !entry.command) {
    for (const key of ['args', 'env', 'envFile', 'cwd'].filter((key) => key in entry)) {
      warn(key, 'Ignored for a server with a `url`.');
      delete entry[key];
    }
  }
  return { ...entry, ...commandLine(entry, folder) };
}

function commandLine({ command, args = [] }: Entry, folder: string): Entry {
  if (command === undefined || !Array.isArray(args)) return {};
  let words = [Array.isArray(command) ? command : wordsOf(command, folder), args].flat();
  const wrapped = /^cmd(\.exe)?$/i.test(String(words[0])) && /^\/c$/i.test(String(words[1]));
  if (wrapped && process.platform !== 'win32') words = [...wordsOf(words[2], folder), ...words.slice(3)];
  return { command: words[0], ...(words.length > 1 && { args: words.slice(1) }) };
}

/** Some hosts take a whole command line as `command`. A space may also be part of a program's path. */
function wordsOf(line: unknown, folder: string): unknown[] {
  if (typeof line !== 'string' || existsSync(resolve(folder, line))) return [line];
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const [first = ''] = words;
  const isProgram = /^(["']|[\w.-]+$)/.test(first) || existsSync(resolve(folder, first));
  return isProgram ? words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')) : [line];
}
