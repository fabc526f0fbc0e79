import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { belay, cli, configFile, embed, serve } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { ledgerServer, lines, repo, scratch } from '../support/scratch.js';
import { call, request, rpc } from '../support/wire.js';
import { auth, guarded, isAlive, received, recordingLogger, tokenOf } from './support.js';

/** The ledger server, after some code of the test's own. */
function ledgerAfter(code, settings) {
  const upstream = ledgerServer(settings);
  const file = join(scratch(), 'wrapper.mjs');
  writeFileSync(file, `import fs from 'node:fs';\n${code}\nawait import('${pathToFileURL(upstream.server.args[0])}');`);
  return { ...upstream, server: { ...upstream.server, args: [file] } };
}

const pidOf = async (url, options) => (await call(url, 'echo', {}, options)).result.structuredContent.pid;

test('when the child dies, its calls fail at once with the exit code, and the next call gets a new one', async () => {
  const { url, rows } = await guarded();
  const first = await pidOf(url);
  const pending = [call(url, 'echo', { after: 'hang' }), call(url, 'append', { after: 'hang' })];
  await expect.poll(rows).toHaveLength(1);
  await call(url, 'append', { after: 'exit' });
  expect((await Promise.all(pending)).map(({ envelope }) => envelope)).toMatchObject([
    { code: 'UPSTREAM_UNAVAILABLE', retryable: true, effect: 'none', details: { exitCode: 7 } },
    { code: 'OUTCOME_UNKNOWN', retryable: false, details: { exitCode: 7 } },
  ]);
  expect(await pidOf(url)).not.toBe(first);
  expect(rows()).toHaveLength(2);
});

test('a child that cannot start shows in /readyz, and is restarted for as long as it takes', async () => {
  const blocker = join(scratch(), 'blocker');
  const { server } = ledgerAfter(`if (fs.readFileSync('${blocker}', 'utf8')) process.exit(3);`);
  writeFileSync(blocker, 'blocked');
  const { url } = await embed({ servers: { server } });
  const status = async (path) => (await fetch(new URL(path, url))).status;
  expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
  expect((await call(url, 'append')).envelope).toMatchObject({
    code: 'UPSTREAM_UNAVAILABLE',
    effect: 'none',
    retryable: true,
  });
  writeFileSync(blocker, '');
  await expect.poll(() => status('/readyz')).toBe(200);
  expect((await call(url, 'append')).envelope).toBeUndefined();
});

test('a child that never answers is given up after startTimeout', async () => {
  const server = { command: process.execPath, args: ['-e', 'process.stdin.resume()'], startTimeout: '300ms' };
  const { url } = await embed({ servers: { server } });
  expect((await rpc(url, 'tools/list')).envelope.message).toContain('did not start within 0.3 s');
});

test('a missing command ends `belay serve` with a clear error', async () => {
  const { code, stderr } = await belay(['serve', '--port', '0', '--store', 'memory', '--', 'no-such-command-here']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/belay: .*no-such-command-here.*not found/)]);
});

test('noise on stdout goes to the log, with or without a newline', async () => {
  const logger = recordingLogger();
  const { server } = ledgerAfter(`
    console.log('Welcome!\\n\\n{"level":"info"}');
    const log = console.log;
    console.log = (line) => log('working...' + line);`);
  const { url } = await embed({ servers: { server } }, { logger });
  expect(received(await call(url, 'echo', { value: 1 })).params.arguments).toEqual({ value: 1 });
  expect(logger.entries.map(({ message }) => message)).toEqual(
    expect.arrayContaining(['Welcome!', '{"level":"info"}', 'working...']),
  );
});

test('a 64-bit number in a result is not rounded', async () => {
  const { server } = ledgerAfter(
    `const log = console.log; console.log = (line) => log(line.replace(/"pid":\\d+/, '"pid":9007199254740993'));`,
  );
  const { url } = await embed({ servers: { server } });
  for (const _ of ['run', 'replay'])
    expect((await call(url, 'append', {}, { key: 'k' })).text).toContain('"pid":9007199254740993');
});

test('a 5 MB result arrives intact, and a 20 MB one harms no other call', async () => {
  const { url, rows } = await guarded({ tools: { put: { maxResult: 1000 } } });
  const pid = await pidOf(url);
  const huge = () => call(url, 'append', { bytes: 2e7 }, { key: 'k' });
  const [large, refused, other] = await Promise.all([
    call(url, 'echo', { bytes: 5e6 }),
    huge(),
    call(url, 'echo', { delayMs: 500 }),
  ]);
  expect(large.result.content[0].text === 'é€😀x'.repeat(5e5)).toBe(true);
  expect(refused.envelope).toMatchObject({
    code: 'RESULT_TOO_LARGE',
    effect: 'applied',
    retryable: false,
    details: { limit: 8 * 2 ** 20 },
  });
  expect(other.result.structuredContent.pid).toBe(pid);
  expect((await huge()).replayed).toBe(true);
  expect(rows()).toHaveLength(1);
  expect((await call(url, 'put', { bytes: 1000 })).envelope.details.limit).toBe(1000);
});

test('a child gets a minimal environment and its own `env`', async () => {
  const file = join(scratch(), 'env');
  const { server } = ledgerAfter(`fs.writeFileSync('${file}', Object.keys(process.env).join('\\n'));`);
  await serve(['-c', configFile({ servers: { server } })], { env: { GATEWAY_SECRET: 'x' } });
  expect(lines(file)).toEqual(expect.arrayContaining(['PATH', 'LEDGER']));
  expect(lines(file)).not.toContain('GATEWAY_SECRET');
});

test('with auth each caller has its own child, capped and stopped when idle, unless the server is shared', async () => {
  const clock = manualClock();
  const config = { auth: auth({ ana: {}, bo: {}, cy: {} }) };
  const { url, rows } = await guarded(config, { clock, maxInstances: 2, idle: '1min' });
  const [ana, bo, cy] = ['ana', 'bo', 'cy'].map((name) => ({ token: tokenOf(name) }));
  const pids = [await pidOf(url, ana), await pidOf(url, bo)];
  expect(pids[0]).not.toBe(pids[1]);
  expect(await pidOf(url, ana)).toBe(pids[0]);

  const busy = [ana, bo].map((who) => call(url, 'append', { after: 'hang' }, who));
  await expect.poll(rows).toHaveLength(2);
  expect((await call(url, 'echo', {}, cy)).envelope).toMatchObject({
    code: 'OVERLOADED',
    details: { reason: 'processes' },
  });
  await clock.advance(200_000);
  await Promise.all(busy);
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);

  const together = await guarded(config, { isolation: 'shared' });
  expect(await pidOf(together.url, ana)).toBe(await pidOf(together.url, bo));
});

test('SIGTERM lets a running call finish, refuses new ones and exits 0', async () => {
  const { server, rows } = ledgerServer();
  const { url, stop } = await serve(['-c', configFile({ servers: { server } })]);
  const running = call(url, 'append', { delayMs: 2500 });
  await expect.poll(rows).toHaveLength(1);
  const exited = stop();
  await expect.poll(async () => (await fetch(new URL('/readyz', url))).status).toBe(503);
  expect(await call(url, 'append')).toMatchObject({ status: 503, envelope: { code: 'OVERLOADED', effect: 'none' } });
  expect((await running).result.structuredContent).toBeDefined();
  expect(await exited).toBe(0);
  expect(rows()).toHaveLength(1);
});

test('a write that outlasts `drain` is answered as unknown, and stays so', async () => {
  const { server, rows } = ledgerServer();
  const file = configFile({ servers: { server }, drain: '100ms' });
  const write = ({ url }) => call(url, 'append', { after: 'hang' }, { key: 'k' });
  const first = await serve(['-c', file]);
  const running = write(first);
  await expect.poll(rows).toHaveLength(1);
  expect(await first.stop()).toBe(0);
  expect((await running).envelope.code).toBe('OUTCOME_UNKNOWN');
  expect((await write(await serve(['-c', file]))).envelope.code).toBe('OUTCOME_UNKNOWN');
  expect(rows()).toHaveLength(1);
});

/** A shell around a server that ignores both the end of its input and SIGTERM, and has a child of its own. */
function stubbornFamily() {
  const pids = join(scratch(), 'pids');
  const { server } = ledgerAfter(`
    const { spawn } = await import('node:child_process');
    fs.writeFileSync('${pids}', [process.pid, spawn('sleep', ['60']).pid].join('\\n'));
    process.on('SIGTERM', () => {});
    setTimeout(process.exit, 60_000);
    process.exit = () => {};
    console.log('A banner');`);
  return {
    command: ['sh', '-c', `"${server.command}" "${server.args[0]}"; true`],
    alive: () => lines(pids).map(Number).filter(isAlive),
  };
}

test("shutdown leaves none of a child's descendants", async () => {
  const { command, alive } = stubbornFamily();
  const { stop } = await serve(['--port', '0', '--', ...command]);
  expect(alive()).toHaveLength(2);
  expect(await stop()).toBe(0);
  await expect.poll(alive).toEqual([]);
});

function overStdio(args, env) {
  const child = spawn(process.execPath, [cli, 'serve', '--stdio', ...args], {
    env: { ...process.env, XDG_STATE_HOME: scratch(), ...env },
  });
  onTestFinished(() => child.kill());
  child.stderr.resume();
  const messages = [];
  createInterface({ input: child.stdout }).on('line', (line) => messages.push(JSON.parse(line)));
  const exited = once(child, 'close');
  return {
    async send(...sent) {
      child.stdin.end(sent.map((line) => `${line}\r\n`).join(''));
      return { code: (await exited)[0], byId: Object.fromEntries(messages.map((message) => [message.id, message])) };
    },
  };
}

test('--stdio answers all that it was sent, keeps stdout clean, and leaves nothing behind at the end of stdin', async () => {
  const { command, alive } = stubbornFamily();
  const write = { name: 'append', arguments: { delayMs: 200, idempotency_key: 'k' } };
  const { code, byId } = await overStdio(['--', ...command]).send(
    request('initialize', { protocolVersion: '2025-06-18', capabilities: {} }, { id: 1, era: 'legacy' }).body,
    request('tools/call', write, { id: 2, era: 'legacy' }).body,
    request('tools/call', write, { id: 3 }).body,
    request('tools/call', { name: 'append_strict' }, { id: 4 }).body,
    request('tools/call', { name: 'echo', arguments: { value: 'x'.repeat(9e6) } }, { id: 5 }).body,
    '{broken',
  );
  expect(code).toBe(0);
  expect(byId[1].result).toMatchObject({ protocolVersion: '2025-06-18', serverInfo: { name: 'ledger' } });
  expect(byId[3].result).toMatchObject({
    structuredContent: byId[2].result.structuredContent,
    _meta: { 'belay/replayed': true },
  });
  const { docsUrl } = byId[4].result._meta['belay/error'];
  expect(docsUrl).toBe(`${pathToFileURL(repo('docs/errors.md'))}#invalid_input`);
  expect([byId[5].error.data.code, byId.null.error.code]).toEqual(['REQUEST_TOO_LARGE', -32700]);
  await expect.poll(alive).toEqual([]);
});

test('--stdio takes its token from BELAY_TOKEN', async () => {
  const file = configFile({
    servers: { server: ledgerServer().server },
    auth: auth({ ana: { scopes: ['tools:read'] } }),
  });
  const sent = ['echo', 'append'].map((name) => request('tools/call', { name }, { id: name }).body);
  const { byId } = await overStdio(['-c', file], { BELAY_TOKEN: tokenOf('ana') }).send(...sent);
  expect([byId.echo.result.isError, byId.append.result._meta['belay/error'].code]).toEqual([
    undefined,
    'SCOPE_INSUFFICIENT',
  ]);
  expect((await overStdio(['-c', file]).send(...sent)).byId.echo.error.data.code).toBe('AUTH_REQUIRED');
});
