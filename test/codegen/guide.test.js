import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generateSdk } from '../../dist/codegen/generate.js';
import { cli, embed } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { pythonEnv } from '../support/python.js';
import { repo } from '../support/scratch.js';
import { tool } from './awkward-tools.js';
import { bin, project, run } from './support.js';

test("the guide's examples and the SDKs' READMEs run, with Python in an empty environment", async () => {
  const { cwd, write, tsc } = project();
  const env = { MEMORY_FILE_PATH: join(cwd, 'graph.jsonl') };
  const { url } = await embed({
    servers: { memory: { command: process.execPath, args: [bin('mcp-server-memory')], env } },
  });
  const local = (code) => code.replaceAll('http://127.0.0.1:7420/mcp', url);
  const blocks = codeBlocks('docs/sdks.md').map(({ code }) => local(code));
  expect(blocks).toHaveLength(5);
  const [generateTs, typescript, generatePython, python, check] = blocks;
  const readmeExample = (folder) =>
    local(/```(?:ts|python)\n(.*?)```/s.exec(readFileSync(join(cwd, folder, 'README.md'), 'utf8'))[1]);

  const tools = await pythonEnv();
  await run(tools.python, ['-m', 'venv', '--without-pip', 'empty'], { cwd });
  const emptyPython = join(cwd, 'empty/bin/python');
  const functions = `belay() { "${process.execPath}" "${cli}" "$@"; }; pip() { "${tools.pip}" --python "${emptyPython}" "$@"; }`;
  const shell = (script) => run('sh', ['-ec', `${functions}\n${script}`], { cwd });

  await shell(generateTs);
  write('main.ts', typescript);
  await tsc('main.ts', '--noEmit');
  expect(await run(bin('tsx'), ['main.ts'], { cwd })).toBe('belay write\n');
  expect(await shell(check)).toContain('up to date');
  write('graph-sdk/example.ts', readmeExample('graph-sdk'));
  expect(await run(bin('tsx'), ['graph-sdk/example.ts'], { cwd })).toContain("name: 'belay'");

  write('.gitignore', 'graph_sdk/\n*.json\n');
  await shell(generatePython);
  write('main.py', python);
  expect(await run(emptyPython, ['main.py'], { cwd })).toBe('belay\n');
  write('example.py', readmeExample('graph-py'));
  expect(await run(emptyPython, ['example.py'], { cwd })).toContain("'name': 'belay'");
  await run(tools.mypy, ['--strict', '--python-executable', emptyPython, 'main.py', 'example.py'], { cwd });
});

test("the guide's table of method names is what the generator does", () => {
  const [, section] = readFileSync(repo('docs/sdks.md'), 'utf8').split(/^## (?:Method names|Types)$/m);
  const rows = [...section.matchAll(/^\| `(.+?)` \| `(.+?)` \| `(.+?)` \|/gm)];
  expect(rows).toHaveLength(10);
  const tools = rows.map(([, name]) => tool(name));
  const generated = (lang, file) => generateSdk(tools, { lang, name: 'Acme', package: 'acme' }).files.get(file);
  for (const [, name, ts, python] of rows) {
    expect(generated('ts', 'index.ts').replaceAll("'", '')).toContain(` ${name}: { method: ${ts},`);
    expect(generated('python', 'acme/_meta.py')).toContain(`"${name}": ToolMeta(method="${python}"`);
  }
});
