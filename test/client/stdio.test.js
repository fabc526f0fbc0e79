import { spawnSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { resultValue } from '../../dist/client/index.js';
import { run } from '../codegen/support.js';
import { ledgerServer, lines, repo } from '../support/scratch.js';
import { clientOf, failureOf } from './support.js';

const withHabits = (...habits) => ledgerServer({ args: [repo('test/client/stdio-server.js'), ...habits] });
/** A zombie has ended, though nothing may be there to reap it. */
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

test.each(['legacy', 'modern'])('a %s child is listed page by page, and carries 5 MB', async (era) => {
  const client = clientOf(ledgerServer({ era }).server);
  expect(await client.listTools()).toHaveLength(5);
  const { content } = await client.call('echo', { bytes: 5e6 });
  expect(content[0].text === 'é€😀x'.repeat(5e5)).toBe(true);
});

test('a child that dies in a write is restarted for the next call, not for that one', async () => {
  const { server, rows } = ledgerServer();
  const client = clientOf(server);
  const error = await failureOf(client.call('append', { after: 'exit' }));
  expect(error).toMatchObject({ code: 'OUTCOME_UNKNOWN', retryable: false, details: { exitCode: 7 } });
  expect(rows()).toHaveLength(1);
  await client.call('append');
  expect(rows()).toHaveLength(2);
});

test('an abort reaches the child, and nothing is sent again', async () => {
  const { server, rows, cancels } = ledgerServer();
  const stop = new AbortController();
  const failure = failureOf(clientOf(server).call('append_keyed', { after: 'hang' }, { signal: stop.signal }));
  await expect.poll(rows).toHaveLength(1);
  stop.abort(new Error('Enough'));
  expect((await failure).message).toBe('Enough');
  await expect.poll(cancels).toHaveLength(1);
  expect(rows()).toHaveLength(1);
});

test.each(['noisy', 'dies-of-probe', 'ignores-probe'])('a child that is %s still answers', async (habit) => {
  const client = clientOf(withHabits(habit).server, habit === 'ignores-probe' ? { connectTimeoutMs: 6_000 } : {});
  expect(resultValue(await client.call('echo'))).toHaveProperty('pid');
});

test('a child gets its env, and none of our secrets', async () => {
  vi.stubEnv('BELAY_TEST_SECRET', 'secret');
  const { env } = resultValue(await clientOf(withHabits().server).call('echo'));
  vi.unstubAllEnvs();
  expect(env).toMatchObject({ ERA: 'legacy', PATH: process.env.PATH });
  expect(env).not.toHaveProperty('BELAY_TEST_SECRET');
});

test('a missing command is named, and not retried', async () => {
  const error = await failureOf(clientOf({ command: 'no-such-belay-program' }).call('echo'));
  expect(error).toMatchObject({ retryable: false, effect: 'none' });
  expect(error.message).toContain('no-such-belay-program');
});

test('close ends a stubborn server behind a wrapper', async () => {
  const { command, args, env } = withHabits('stubborn').server;
  const client = clientOf({ command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args], env });
  const { pid } = resultValue(await client.call('echo'));
  expect(isRunning(pid)).toBe(true);
  await client.close();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('a script that forgets to close still ends, and its server may save its state', async () => {
  const { server } = withHabits('saves');
  const script = `import { connect } from 'mcp-belay/client';
    await (await connect(${JSON.stringify(server)})).call('echo');`;
  await run(process.execPath, ['--input-type=module', '-e', script], { cwd: repo() });
  await expect.poll(() => lines(`${server.env.LEDGER}.saved`)).toEqual(['saved']);
});
