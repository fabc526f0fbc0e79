import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { configFile, serve } from '../../support/belay.js';
import { lines, repo, scratch } from '../../support/scratch.js';

const fixture = (name) => repo(`test/interop/fixtures/${name}.js`);

export const official = (name) => repo(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** Runs a Node program until the test ends, and gives the address that it prints. */
function listening(args, env) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  let output = '';
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const address = /^(http:\S+)\n/m.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    child.on('exit', () => reject(new Error(`The upstream exited:\n${output}`)));
  });
}

/** A `servers` entry for a fixture on the official SDK. `eras` is `both` or `legacy`. */
export async function sdkServer(name, transport, eras, env = {}) {
  const args = [fixture(name), transport, eras];
  return transport === 'stdio'
    ? { command: process.execPath, args, env }
    : { url: `${await listening(args, env)}/mcp` };
}

/** A `servers` entry for the desk fixture, and its ledger's rows. */
export async function deskServer(transport, eras, name = 'desk-server') {
  const LEDGER = join(scratch(), 'ledger');
  return { server: await sdkServer(name, transport, eras, { LEDGER }), rows: () => lines(LEDGER) };
}

/** A `servers` entry for the official everything server, over `stdio`, `streamableHttp` or `sse`. */
export async function everythingServer(transport) {
  const args = [official('everything'), transport];
  // One of its tools would otherwise download from anywhere.
  const env = { GZIP_ALLOWED_DOMAINS: 'localhost' };
  if (transport === 'stdio') return { command: process.execPath, args, env };
  const address = await listening(['--import', fixture('on-loopback'), ...args], env);
  return { url: `${address}/${transport === 'sse' ? 'sse' : 'mcp'}` };
}

/** Runs `belay serve` before one server, and gives its URL. */
export const gateway = async (server, config) =>
  (await serve(['-c', configFile({ servers: { upstream: server }, drain: '1s', ...config })])).url;
