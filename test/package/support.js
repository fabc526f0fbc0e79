import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { run as runAnywhere } from '../codegen/support.js';
import { repo, scratch } from '../support/scratch.js';

/** `npm test` passes its own settings on in variables, which a user's shell would not have. */
export const userEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));

/** Runs a program and gives its output. A failure fails the test. */
export const run = (program, args, options) => runAnywhere(program, args, { env: userEnv, ...options });

/** A new git repository of the working tree as it stands, with nothing installed or built. */
export function freshClone() {
  const folder = scratch();
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const files = git(repo(), 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files) if (file && existsSync(repo(file))) cpSync(repo(file), join(folder, file));
  git(folder, 'init', '--quiet', '--initial-branch=main');
  git(folder, 'add', '.');
  git(
    folder,
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '--no-gpg-sign',
    '-m',
    'Copy',
  );
  return folder;
}

/** Runs a program as a terminal would, in a process group of its own, until its output matches `ready`. */
export async function inTerminal(program, args, ready, options) {
  const child = spawn(program, args, { env: userEnv, detached: true, ...options });
  const closed = once(child, 'close');
  let running = true;
  closed.then(() => {
    running = false;
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  async function interrupt() {
    if (running) process.kill(-child.pid, 'SIGINT');
    return (await closed)[0];
  }
  onTestFinished(interrupt);
  await expect.poll(() => !running || ready.test(output), { timeout: 500_000 }).toBe(true);
  expect(output).toMatch(ready);
  return { output, interrupt };
}
