import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const run = promisify(execFile);
// Scripts import this file too, so it cannot use scratch.js, which needs vitest.
const repo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const REQUIREMENTS = [repo('python/pyproject.toml'), repo('python/requirements-dev.txt')];

/** Builds in a folder of its own and then links it into place, so that processes that race need no lock. */
async function build(link) {
  mkdirSync(repo('.cache'), { recursive: true });
  const folder = mkdtempSync(`${link}-`);
  const bin = (program) => join(folder, 'bin', program);
  try {
    await run('python3', ['-m', 'venv', folder]);
    await run(bin('pip'), ['install', '--quiet', 'uv']);
    await run(bin('uv'), [
      'pip',
      'install',
      '--python',
      bin('python'),
      ...REQUIREMENTS.flatMap((file) => ['-r', file]),
    ]);
    symlinkSync(folder, link);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    if (!existsSync(link)) throw error;
  }
}

/**
 * The programs of a virtual environment with the runtime's dependencies and the development tools, made on first use.
 * The runtime itself is not installed: `env` puts it on the path.
 */
export async function pythonEnv() {
  const digest = createHash('sha256');
  for (const file of REQUIREMENTS) digest.update(readFileSync(file));
  const home = repo(`.cache/python-${digest.digest('hex').slice(0, 12)}`);
  if (!existsSync(home)) await build(home);
  const programs = ['python', 'pip', 'uv', 'pytest', 'ruff', 'mypy'].map((name) => [name, join(home, 'bin', name)]);
  return { ...Object.fromEntries(programs), env: { ...process.env, PYTHONPATH: repo('python/src') } };
}
