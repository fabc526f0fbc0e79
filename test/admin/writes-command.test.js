import { expect, test } from 'vitest';
import { belay, serve } from '../support/belay.js';
import { ledgerServer, scratch } from '../support/scratch.js';
import { gateway, loseWrite } from './support.js';

test('a write resolved as applied is never run again, one resolved as none is, and both are audited', async () => {
  const { url, file, rows } = await gateway();
  const run = (...args) => belay([...args, '-c', file], { env: { ...process.env, USER: 'sam' } });
  const happened = await loseWrite(url, 'key-1');
  const lost = await loseWrite(url, 'key-2');
  expect((await run('writes', 'list')).stdout).toMatch(
    new RegExp(`${lost.requestId}.*append.*\n.*${happened.requestId}`),
  );

  const ofRetry = await run('writes', 'resolve', (await happened.retry()).envelope.requestId, '--effect', 'applied');
  expect(ofRetry).toMatchObject({ code: 1, stderr: expect.stringContaining('first attempt') });
  expect(await run('writes', 'resolve', happened.requestId)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--effect'),
  });

  expect((await run('writes', 'resolve', happened.requestId, '--effect', 'applied')).code).toBe(0);
  expect((await run('writes', 'resolve', happened.requestId, '--effect', 'none')).code).toBe(1);
  expect(await happened.retry()).toMatchObject({ replayed: true, envelope: { effect: 'applied' } });
  expect(rows()).toHaveLength(2);

  const { id } = JSON.parse((await run('writes', 'list', '--json')).stdout);
  expect((await run('writes', 'resolve', id, '--effect', 'none')).code).toBe(0);
  expect(await run('writes', 'list')).toEqual({ code: 0, stdout: '', stderr: 'No write has an unknown outcome.\n' });
  await lost.retry();
  expect(rows()).toHaveLength(3);

  const { stdout } = await run('audit', '--tool', 'writes.resolve');
  expect(stdout.trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(`cli:sam +writes.resolve +OK +applied .* resolved ${happened.requestId}`),
    expect.stringMatching(`cli:sam +writes.resolve +OK +none .* resolved ${lost.requestId}`),
  ]);
});

test('with no config, the commands find the store of `belay serve -- COMMAND`', async () => {
  const options = { cwd: scratch(), env: { ...process.env, XDG_STATE_HOME: scratch() } };
  const { command, args } = ledgerServer().server;
  const { url, stop } = await serve(['--port', '0', '--', command, ...args], options);
  const { requestId } = await loseWrite(url, 'key-1');
  await stop();
  for (const words of [['writes', 'list'], ['audit']])
    expect((await belay(words, options)).stdout).toContain(requestId);
});
