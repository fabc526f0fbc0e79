import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile } from '../support/belay.js';
import { pythonEnv } from '../support/python.js';
import { repo, scratch } from '../support/scratch.js';
import { bin, project } from './support.js';

const json = JSON.stringify;

test('SDKs of the official servers and of FastMCP type-check, and call them with no gateway', async () => {
  const root = realpathSync(scratch());
  mkdirSync(join(root, 'files'));
  writeFileSync(join(root, 'files/in.txt'), 'one\ntwo');
  const { python } = await pythonEnv();
  const official = (name, ...args) => ({ command: process.execPath, args: [bin(`mcp-server-${name}`), ...args] });
  const servers = {
    Files: official('filesystem', join(root, 'files')),
    Graph: { ...official('memory'), env: { MEMORY_FILE_PATH: join(root, 'graph.jsonl') } },
    Everything: official('everything'),
    Planner: { command: python, args: [repo('test/codegen/fastmcp_server.py')] },
  };
  const sdk = project();
  for (const [name, server] of Object.entries(servers)) {
    expect(await sdk.generate(['-c', configFile({ servers: { server } })], name)).not.toContain('warning:');
  }
  const each = (line) =>
    Object.entries(servers)
      .map(([name, server]) => line(name, name.toLowerCase(), server))
      .join('\n');

  const fromTypescript = await sdk.typescript(`
    ${each((name, stem) => `import { ${name}Client } from './${stem}-ts/index.js';`)}
    ${each((name, stem, server) => `const ${stem} = new ${name}Client(${json(server)});`)}
    await files.write.file({ path: ${json(join(root, 'files/ts.txt'))}, content: 'from ts' });
    const head: string = (await files.read.textFile({ path: ${json(join(root, 'files/in.txt'))}, head: 1 })).content;
    await graph.create.entities({ entities: [{ name: 'ts', entityType: 'sdk', observations: [] }] });
    const names: string[] = (await graph.read.graph()).entities.map(({ name }) => name);
    const sum = await everything.get.sum({ a: 2, b: 3 });
    const humidity: number = (await everything.get.structuredContent({ location: 'Chicago' })).humidity;
    const count: number = (await planner.task.summarise({ task: { title: 'a', subtasks: [{ title: 'b', priority: 'high' }] }, note: null })).count;
    const scaled: number[] = (await planner.scale({ point: [1, 2], by: 3 })).result;
    console.log(JSON.stringify({ head, names, sum, humidity, count, scaled }));
    ${each((_, stem) => `await ${stem}.close();`)}`);

  const fromPython = await sdk.python(`
import json
${each((_, stem) => `import ${stem}_mcp`)}
${each(
  (name, stem, { command, args, env = {} }) =>
    `${stem} = ${stem}_mcp.${name}Client(command=${stem}_mcp.Command(${json(command)}, ${json(args)}, ${json(env)}))`,
)}
with files, graph, everything, planner:
    files.write.file(path=${json(join(root, 'files/py.txt'))}, content="from python")
    graph.create.entities(entities=[{"name": "python", "entityType": "sdk", "observations": []}])
    print(json.dumps({
        "head": files.read.text_file(path=${json(join(root, 'files/in.txt'))}, head=1)["content"],
        "names": [entity["name"] for entity in graph.read.graph()["entities"]],
        "sum": everything.get.sum(a=2, b=3),
        "humidity": everything.get.structured_content(location="Chicago")["humidity"],
        "count": planner.task.summarise(task={"title": "a", "subtasks": [{"title": "b", "priority": "high"}]}, note=None)["count"],
        "scaled": planner.scale(point=[1, 2], by=3)["result"],
    }))`);

  const shared = {
    head: 'one',
    sum: 'The sum of 2 and 3 is 5.',
    humidity: expect.any(Number),
    count: 2,
    scaled: [3, 6],
  };
  expect(JSON.parse(fromTypescript)).toEqual({ ...shared, names: ['ts'] });
  expect(JSON.parse(fromPython)).toEqual({ ...shared, names: ['ts', 'python'] });
  expect(['ts', 'py'].map((file) => readFileSync(join(root, `files/${file}.txt`), 'utf8'))).toEqual([
    'from ts',
    'from python',
  ]);

  await sdk.expectFormatted(Object.keys(servers).map((name) => name.toLowerCase()));
});
