import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { isObject } from '../protocol/json.js';
import { isSwitchedOff, loopProblems, serverProblems } from './listed-server.js';
import { DEFAULT_SERVER, givesServer, type Overrides, optionAt, serverEntry } from './overrides.js';
import { ConfigError, describeProblem, pathId } from './problems.js';
import { readUnexpanded, serversOf, withEntries, withoutFaultyServers } from './source.js';
import { escapeNonVariables, mapText, variablesIn } from './variables.js';

export interface Starter {
  readonly text: string;
  readonly servers: readonly string[];
  /** The environment variables that it refers to, and has no fallback for. */
  readonly variables: readonly string[];
  readonly warnings: readonly string[];
}

const SCHEMA = fileURLToPath(new URL('../../config.schema.json', import.meta.url));

const SAMPLES = {
  servers: `#  files: { command: node, args: [server.js] }
#  crm: { url: "https://crm.example.com/mcp", headers: { Authorization: "Bearer \${CRM_TOKEN}" } }`,
  listen: '#listen: { host: 127.0.0.1, port: 7420 }',
  defaults: '#defaults: { rateLimit: 60/min, timeout: 30s }',
  tools: '#tools:\n#  "*delete*": { enabled: false }',
};

/** The first config for `file`: from a host's file, from the command line's server, or with no server yet. */
export function starterConfig(file: string, options: Overrides & { from?: string }): Starter {
  const folder = dirname(resolve(file));
  if (options.from !== undefined && givesServer(options))
    throw new Error('Give only one of --from, --url and -- COMMAND.');
  const { settings, warnings } =
    options.from === undefined
      ? { settings: { servers: commandLineServers(options, folder) }, warnings: [] }
      : imported(options.from, folder);
  const servers = Object.entries(settings.servers as object);
  const used = { ...settings, servers: servers.filter(([, entry]) => !isSwitchedOff(entry)).map(([, entry]) => entry) };
  return {
    text: /\.json[c5]?$/i.test(file) ? asJson(settings, folder) : asYaml(settings, folder),
    servers: servers.map(([name]) => name),
    variables: [
      ...new Set(variablesIn(used).flatMap(({ name, fallback }) => (name && fallback === undefined ? name : []))),
    ],
    warnings,
  };
}

const pathFrom = (folder: string, path: string) => relative(folder, path).replaceAll(sep, '/');

const asJson = (settings: object, folder: string) =>
  `${JSON.stringify({ $schema: pathFrom(folder, SCHEMA), ...settings }, null, 2)}\n`;

function asYaml(settings: Record<string, unknown>, folder: string): string {
  const bare = Object.keys(settings.servers as object).length === 0;
  const { servers, ...rest } = settings;
  return [
    `# yaml-language-server: $schema=${encodeURI(pathFrom(folder, SCHEMA))}`,
    bare ? `servers:\n${SAMPLES.servers}\n` : stringify({ servers }, { lineWidth: 0 }),
    ...Object.entries(rest).map(([key, value]) => stringify({ [key]: value }, { lineWidth: 0 })),
    ...Object.entries(SAMPLES).flatMap(([key, sample]) => (key in settings ? [] : `${sample}\n`)),
  ].join('\n');
}

function commandLineServers(options: Overrides, folder: string): Record<string, unknown> {
  if (!givesServer(options)) return {};
  const entry = rebased(mapText(serverEntry(options), escapeNonVariables), resolve(), folder);
  const problems = unexpandedProblems(DEFAULT_SERVER, entry, folder);
  if (problems.length === 0) return { [DEFAULT_SERVER]: entry };
  throw new ConfigError(problems.map(({ path, message }) => ({ place: optionAt(path, options), path: [], message })));
}

function imported(file: string, folder: string): { settings: Record<string, unknown>; warnings: string[] } {
  const read = readUnexpanded(file);
  if (serversOf(read).length === 0) throw new Error(`${file} lists no servers under mcpServers, servers or mcp.`);
  const entries = serversOf(read).map(([name, entry]): [string, unknown] => [
    name,
    rebased(mapText(entry, inputsAsVariables), read.folder, folder),
  ]);
  const source = withoutFaultyServers(withEntries(read, entries), (name, entry) =>
    isSwitchedOff(entry) ? [] : [...unexpandedProblems(name, entry, folder), ...loopProblems(name, entry, read)],
  );
  if (source.problems.length > 0) throw new ConfigError(source.problems);
  return { settings: source.settings, warnings: source.warnings.map(describeProblem) };
}

/** An editor asks its user for `${input:api-key}`. Belay reads `${API_KEY}`. */
const inputsAsVariables = (text: string) =>
  text.replace(/\$\{input:([^{}]+)\}/g, (_, id: string) => `\${${id.toUpperCase().replace(/\W|^(?=\d)/g, '_')}}`);

/** A value that holds a variable can be judged only when it is served. */
function unexpandedProblems(name: string, entry: unknown, folder: string) {
  const references = variablesIn(entry, ['servers', name]);
  const open = new Set(references.map(({ path }) => pathId(path)));
  return [
    ...references.flatMap(({ path, name }) => (name ? [] : { path, message: 'Only its host knows this variable.' })),
    ...serverProblems(name, entry, folder).filter(({ path }) => !open.has(pathId(path))),
  ];
}

/** Makes a server's paths mean in the folder `to` what they meant in `from`. */
function rebased(entry: unknown, from: string, to: string): unknown {
  if (!isObject(entry) || entry.command === undefined) return entry;
  const move = (path: unknown) => {
    if (typeof path !== 'string' || /^(~|\$\{)/.test(path)) return path;
    const moved = pathFrom(to, resolve(from, path));
    return (moved.startsWith('..') || isAbsolute(moved) ? resolve(from, path) : moved) || undefined;
  };
  return { ...entry, cwd: move(entry.cwd ?? '.'), envFile: move(entry.envFile) };
}
