import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { belay } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { repo } from '../support/scratch.js';
import { rpc } from '../support/wire.js';

const [setUp, calls] = codeBlocks('examples/README.md').map(({ code }) => code);

async function run(file) {
  const child = spawn(process.execPath, [file], { cwd: repo(), env: { ...process.env, PORT: '0' } });
  onTestFinished(() => child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output).toMatch(/Serving \S+\n/);
  return { child, url: /Serving (\S+)/.exec(output)[1] };
}

test.for(['autociso', 'aeris', 'revspire'])('%s runs as a program, and stops on a signal', async (name) => {
  const { child, url } = await run(`examples/${name}/server.js`);
  expect((await rpc(url, 'tools/list', {}, { token: 'full' })).result.tools.length).toBeGreaterThan(5);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test("the README's calls do what it says", async () => {
  const { url } = await run(/^node (\S+)/m.exec(setUp)[1]);
  const commands = [...calls.matchAll(/^npx belay call \S+ ([^#\n]+)/gm)].map(([, rest]) => rest.trim().split(' '));
  const [overview, locked] = await Promise.all(commands.map((args) => belay(['call', url, ...args])));
  expect(overview).toMatchObject({ code: 0, stdout: expect.stringContaining('balance') });
  expect(locked.code).not.toBe(0);
  expect(locked.stderr).toContain('ENTITLEMENT_LOCKED');
});
