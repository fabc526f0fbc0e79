import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import { isObject } from '../protocol/json.js';
import type { ConfigDocument } from './document.js';
import { HOST_KEYS, SYNONYMS, translateEntry } from './host-entry.js';
import type { Path, Problem } from './problems.js';
import { TOP_LEVEL_KEYS } from './schema.js';
import { nearest } from './spelling.js';
import { escapeVariables, mapText } from './variables.js';

/** A desktop host's or an editor's file, respelled as Belay's own. Variables are not yet expanded. */
export interface HostFile {
  readonly value: Record<string, unknown> & { servers: Record<string, unknown> };
  /** What its relative paths start from. */
  readonly folder: string;
  readonly warnings: readonly Problem[];
  /** Turns a path in `value` into the path that the file has. */
  sourcePath(path: Path): Path;
}

const LISTS = [['mcpServers'], ['mcp', 'servers'], ['mcp'], ['context_servers']];

/** Undefined for a file in Belay's own spelling. */
export function readHostFile(document: ConfigDocument): HostFile | undefined {
  const root = document.value;
  if (!isObject(root)) return undefined;
  const at = (path: string[]) => path.reduce<unknown>((value, key) => (isObject(value) ? value[key] : undefined), root);
  const list = 'servers' in root ? isEditors(document, root) && ['servers'] : LISTS.find((path) => isObject(at(path)));
  if (!list) return undefined;

  const parent = dirname(resolve(document.file));
  const folder = ['.vscode', '.cursor', '.roo', '.gemini', '.zed'].includes(basename(parent))
    ? dirname(parent)
    : parent;
  const warnings: Problem[] = [];
  const servers = Object.entries(at(list) as object).map(([name, entry]) => {
    if (!isObject(entry)) return [name, entry];
    const warn = (key: string, message: string) => warnings.push({ path: [...list, name, key], message });
    const filled = mapText(entry, (text) => editorVariables(text, folder)) as typeof entry;
    return [name, translateEntry(filled, folder, warn)];
  });
  return {
    value: { ...Object.fromEntries(Object.entries(root).filter(isBelays)), servers: Object.fromEntries(servers) },
    folder,
    warnings,
    sourcePath(path) {
      const [section, name, key, ...rest] = path;
      if (section !== 'servers' || name === undefined) return section === 'servers' ? list : path;
      if (key === undefined) return [...list, name];
      const written = Object.keys(at([...list, String(name)]) ?? {}).find((theirs) => SYNONYMS.get(theirs) === key);
      return [...list, name, written ?? key, ...rest];
    },
  };
}

/** Belay and some editors both say `servers`. In doubt the file is Belay's, where no mistake is tolerated. */
function isEditors({ file, format }: ConfigDocument, root: Record<string, unknown>): boolean {
  if (format !== 'json' || !isObject(root.servers) || /^belay/i.test(basename(file))) return false;
  if (!Object.keys(root).every((key) => ['servers', 'inputs', 'sandbox', '$schema'].includes(key))) return false;
  const hostSpelling = (entry: unknown) =>
    isObject(entry) &&
    (Array.isArray(entry.command) ||
      Object.keys(entry).some((key) => key === 'type' || HOST_KEYS.has(key) || SYNONYMS.has(key)));
  return 'inputs' in root || /^\.?mcp\.jsonc?$/i.test(basename(file)) || Object.values(root.servers).some(hostSpelling);
}

/** Belay's own sections count in a host's file too: dropping an `auth`, even a misspelt one, would admit everyone. */
function isBelays([key, value]: [string, unknown]): boolean {
  // Some hosts have a `tools` of their own, which holds switches and not policies.
  if (key === 'tools')
    return isObject(value) && (Object.values(value).length === 0 || Object.values(value).some(isObject));
  if (nearest(key, ['auth']) && isObject(value) && ('tokens' in value || 'jwt' in value)) return true;
  return key !== '$schema' && TOP_LEVEL_KEYS.includes(key);
}

function editorVariables(text: string, folder: string): string {
  const known = new Map([
    ['workspaceFolder', folder],
    ['workspaceFolderBasename', basename(folder)],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]);
  return text
    .replace(/(?<!\$)\{env:(\w+)\}/g, (_, name) => `\${${name}}`)
    .replace(/(?<!\$)\$\{([\w/]+)\}/g, (reference, name) => {
      const value = known.get(name);
      return value === undefined ? reference : escapeVariables(value);
    });
}
