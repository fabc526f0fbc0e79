import { readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { run } from '../codegen/support.js';
import { repo, scratch } from '../support/scratch.js';

test('importing the client loads no server code and no native module', async () => {
  const log = join(scratch(), 'loaded');
  const hook = `import { appendFileSync } from 'node:fs';
    export const load = (url, context, next) => (appendFileSync(${JSON.stringify(log)}, url + '\\n'), next(url, context));`;
  const script = `import { createRequire, register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    process.dlopen = () => process.exit(3);
    await import('mcp-belay/client');
    console.log(Object.keys(createRequire(process.cwd() + '/').cache).join('\\n'));`;
  const required = await run(process.execPath, ['--input-type=module', '-e', script], { cwd: repo() });
  const imported = readFileSync(log, 'utf8').match(/^file:.*/gm);
  const files = [...required.trim().split('\n'), ...imported.map((url) => fileURLToPath(url))];
  const paths = files.map((file) => relative(realpathSync(repo()), file));

  const ours = new Set(paths.filter((path) => path.startsWith('dist/')).map((path) => path.split('/')[1]));
  expect([...ours].sort()).toEqual(['client', 'dialects', 'errors', 'protocol', 'runtime']);
  expect(paths.filter((path) => /ioredis|pino|@modelcontextprotocol\/server/.test(path))).toEqual([]);
});
