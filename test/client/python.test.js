import { readdirSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { run } from '../codegen/support.js';
import { pythonEnv } from '../support/python.js';
import { repo } from '../support/scratch.js';

// The first use installs packages, which can outlast a test.
beforeAll(pythonEnv);

test.each(readdirSync(repo('python/tests')).filter((file) => /^test_.*\.py$/.test(file)))(
  'pytest %s',
  async (file) => {
    const { pytest } = await pythonEnv();
    const printed = await run(pytest, ['-q', '-p', 'no:cacheprovider', `tests/${file}`], { cwd: repo('python') });
    expect(printed).toMatch(/\d+ passed/);
  },
  300_000,
);
