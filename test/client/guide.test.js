import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { bin, project, run } from '../codegen/support.js';
import { cli, embed } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { pythonEnv } from '../support/python.js';
import { repo } from '../support/scratch.js';

test("the guide's examples type-check and run, with Python in an empty environment", async () => {
  const { cwd, write, tsc } = project();
  const memory = { command: bin('mcp-server-memory'), env: { MEMORY_FILE_PATH: join(cwd, 'graph.jsonl') } };
  const { url } = await embed({ servers: { memory } });
  const blocks = codeBlocks('docs/client.md').map(({ code }) => code.replaceAll('http://127.0.0.1:7420/mcp', url));
  expect(blocks).toHaveLength(5);
  const [overHttp, overStdio, install, python, commands] = blocks;

  const options = { cwd, env: { ...process.env, PATH: bin('') + delimiter + process.env.PATH } };
  async function typescript(code) {
    write('main.ts', code);
    await tsc('main.ts', '--noEmit');
    return run(bin('tsx'), ['main.ts'], options);
  }
  expect(await typescript(overHttp)).toMatch(/"name":"belay".*\nTOOL_NOT_FOUND none\n$/);
  expect(await typescript(overStdio)).toBe('true\n');

  const tools = await pythonEnv();
  await run(tools.python, ['-m', 'venv', '--without-pip', 'empty'], { cwd });
  const emptyPython = join(cwd, 'empty/bin/python');
  const functions = `belay() { node "${cli}" "$@"; }; pip() { "${tools.pip}" --python "${emptyPython}" "$@"; }`;
  const shell = (script) => run('sh', ['-ec', `${functions}\n${script}`], { cwd });
  symlinkSync(repo('python'), join(cwd, 'python'));
  await shell(install);
  write('main.py', python);
  expect(await run(emptyPython, ['main.py'], { cwd })).toBe('TOOL_NOT_FOUND none\nbelay\n');
  await run(tools.mypy, ['--strict', '--python-executable', emptyPython, 'main.py'], { cwd });

  const [found, deleted] = (await shell(commands)).trim().split('\n').map(JSON.parse);
  expect(found.entities).toMatchObject([{ name: 'belay' }]);
  expect(deleted.structuredContent).toMatchObject({ success: true });
});
