import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { embed } from '../support/belay.js';
import { ledgerServer, lines, repo, scratch } from '../support/scratch.js';
import { read, request, rpc } from '../support/wire.js';

/** The ledger server as an HTTP process, which can be stopped and started again on its port. */
export async function httpLedger({ era = 'legacy', ...settings } = {}) {
  const file = join(scratch(), 'ledger');
  let child;
  let port = 0;
  const start = async () => {
    child = spawn(process.execPath, [repo('test/fixtures/ledger-http.js')], {
      env: { LEDGER: file, ERA: era, PORT: port },
    });
    port = Number((await once(child.stdout, 'data'))[0]);
  };
  const stop = async () => child.kill('SIGKILL') && once(child, 'exit');
  await start();
  onTestFinished(() => child.kill('SIGKILL'));
  return {
    server: { url: `http://127.0.0.1:${port}/mcp`, ...settings },
    rows: () => lines(file),
    cancels: () => lines(`${file}.cancelled`),
    requests: (method) =>
      lines(`${file}.requests`)
        .map((line) => JSON.parse(line))
        .filter((sent) => sent.method === method),
    start,
    stop,
  };
}

export const ledger = async (transport, settings) =>
  transport === 'http' ? httpLedger(settings) : ledgerServer(settings);

/** Belay in this process, before a ledger server. */
export async function guarded(config = {}, { transport = 'stdio', clock, logger, ...settings } = {}) {
  const upstream = await ledger(transport, settings);
  return { ...upstream, ...(await embed({ servers: { ledger: upstream.server }, ...config }, { clock, logger })) };
}

export const tokenOf = (name) => name.padEnd(32, '-');

/** An `auth` section in which each name's token is `tokenOf(name)`. */
export const auth = (people) => ({
  tokens: Object.entries(people).map(([name, rights]) => ({
    token: tokenOf(name),
    subject: name,
    scopes: ['tools:read', 'tools:write'],
    ...rights,
  })),
});

/** Opens a legacy session, and gives the options for its requests. */
export async function session(url, { token, capabilities = {} } = {}) {
  const params = { protocolVersion: '2025-11-25', capabilities, clientInfo: { name: 'test', version: '1' } };
  const { headers } = await rpc(url, 'initialize', params, { era: 'legacy', token });
  return { era: 'legacy', token, headers: { 'mcp-session-id': headers['mcp-session-id'] } };
}

export const post = async (url, body, options = { era: 'legacy' }) =>
  read(await fetch(url, { ...request('tools/call', {}, options), body }));

export const notify = (url, method, params, options) =>
  post(url, JSON.stringify({ jsonrpc: '2.0', method, params }), options);

/** The request that the ledger server got, from its answer. */
export const received = ({ result }) => JSON.parse(result.content[0].text);

export function recordingLogger() {
  const entries = [];
  const log = (level) => (fields, message) => entries.push({ level, message, ...fields });
  return { entries, debug: log('debug'), info: log('info'), warn: log('warn'), error: log('error') };
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // An orphan that nobody has collected yet is dead all the same.
    return !lines(`/proc/${pid}/stat`)[0]?.includes(') Z ');
  } catch {
    return false;
  }
}

/** One figure from the metrics. */
export async function metric(url, name, adminToken) {
  const headers = adminToken && { authorization: `Bearer ${adminToken}` };
  const text = await (await fetch(new URL('/metrics', url), { headers })).text();
  return Number(new RegExp(`^${name}(?:\\{.*\\})? (\\S+)`, 'm').exec(text)[1]);
}
