// Lints all Python in the repository and type-checks the runtime.
import { spawnSync } from 'node:child_process';
import { pythonEnv } from '../test/support/python.js';

const { ruff, mypy } = await pythonEnv();

for (const [program, ...args] of [
  [ruff, 'check', '.'],
  [ruff, 'format', '--check', '.'],
  [mypy, '--strict', '--cache-dir', '.cache/mypy', 'python/src'],
]) {
  const { status } = spawnSync(program, args, { cwd: new URL('..', import.meta.url), stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
