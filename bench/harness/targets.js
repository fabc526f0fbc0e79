// The servers that are measured. Each is `{ label, start }`, and `start()` gives the same process until `stopAll`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder, LOAD_CORE, launchServer, lazy, MEASURED_CORE, pinned } from './processes.js';
import { options, RUN, repo } from './settings.js';

export const TOKEN = 'bench-token-0000000000000000000000000000';
export const SCOPES = ['tools:read', 'tools:write'];
export const CLI = repo('dist/cli/main.js');

const node = process.execPath;
const script = (name) => repo(`bench/servers/${name}.js`);
const target = (label, start) => ({ label, start: lazy(start) });

/** Node's command line for Belay, which writes a profile under `--profile`. */
export const belayNode = (label) =>
  options.profile
    ? [node, '--cpu-prof', `--cpu-prof-dir=${RUN}`, `--cpu-prof-name=${label.replace(/\W+/g, '-')}.cpuprofile`]
    : [node];

const upstreamCommand = (tools = 0) => pinned(LOAD_CORE, [node, script('upstream'), '2025', String(tools)]);

export function stdioUpstream(tools) {
  const [command, ...args] = upstreamCommand(tools);
  return { command, args };
}

export const httpUpstream = (era, tools = 0) =>
  lazy(() => launchServer(LOAD_CORE, (port) => [node, script('upstream'), era, String(tools), port]));

/** Writes Belay's config: a token, scopes, a limit too high to trip, and the default store beside the file. */
export function configFile(changes) {
  const file = join(folder(), 'belay.json');
  const auth = { tokens: [{ token: TOKEN, subject: 'ana', org: 'acme', scopes: SCOPES }] };
  writeFileSync(file, JSON.stringify({ auth, defaults: { rateLimit: '10000000/min' }, ...changes }));
  return file;
}

/** `changes()` gives config keys to set, and under `upstream` the one server's entry. */
export async function startGateway(label, changes = () => ({})) {
  const { upstream = stdioUpstream(), ...rest } = await changes();
  const file = configFile({ servers: { upstream }, ...rest });
  const command = (port) => [...belayNode(label), CLI, 'serve', '-c', file, '--port', port];
  return { ...(await launchServer(MEASURED_CORE, command)), file };
}

export const gateway = (label, changes) => target(label, () => startGateway(label, changes));

const libraryOn = (adapter, label) =>
  target(label, () =>
    launchServer(MEASURED_CORE, (port) => [...belayNode(label), script('library'), port, configFile(), adapter]),
  );

export const library = libraryOn('node', 'Belay library');
export const fetchLibrary = libraryOn('fetch', 'Belay library, fetch');

export function startProxy(tools) {
  const proxy = repo('node_modules/.bin/mcp-proxy');
  const command = (port) => [node, proxy, '--host', '127.0.0.1', '--port', port, '--', ...upstreamCommand(tools)];
  return launchServer(MEASURED_CORE, command);
}

export const mcpProxy = (tools) => target('mcp-proxy', () => startProxy(tools));

export const peer = (label, name) =>
  target(label, () => launchServer(MEASURED_CORE, (port) => [node, script(name), port]));
