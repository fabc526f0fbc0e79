import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { belay } from '../support/belay.js';
import { pythonEnv } from '../support/python.js';
import { repo, scratch } from '../support/scratch.js';

export const bin = (name) => repo(`node_modules/.bin/${name}`);

/** Runs a program, and fails the test with its output unless it succeeds. */
export const run = (program, args, options = {}) =>
  new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) =>
      error ? reject(new Error(`${program} failed:\n${stdout}${stderr || error.message}`)) : resolve(stdout),
    );
  });

/** An HTTP server of `server.tools` that answers a call with its own parameters, and keeps them in `calls`. */
export async function listServer(tools, answer = (params) => ({ content: [], structuredContent: params })) {
  const state = { tools, calls: [] };
  const results = {
    initialize: () => ({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 'list', version: '1.0.0' },
    }),
    'tools/list': () => ({ tools: state.tools }),
    'tools/call': ({ name, arguments: args, _meta }) => {
      state.calls.push({ name, args, key: _meta?.['belay/idempotency-key'] });
      return answer({ name, ...args });
    },
  };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(await text(request));
    if (id === undefined) return response.writeHead(202).end();
    const reply = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: 'No' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/mcp` });
}

/** The text of every file under a folder, by path. */
export const snapshot = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((path) => statSync(join(folder, path)).isFile())
      .map((path) => [path, readFileSync(join(folder, path), 'utf8')]),
  );

/** A user's project with Belay installed. An SDK named Acme goes to `acme-ts` and `acme-python`. */
export function project() {
  const cwd = scratch();
  const write = (path, content) => writeFileSync(join(cwd, path), content);
  const packages = [];
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(repo(), join(cwd, 'node_modules/mcp-belay'));
  symlinkSync(repo('node_modules/@types'), join(cwd, 'node_modules/@types'));
  write('package.json', '{ "type": "module" }');

  const runPython = async (file) =>
    run((await pythonEnv()).python, ['-W', 'error', file], {
      cwd,
      env: { ...process.env, PYTHONPATH: packages.join(':') },
    });
  const tsc = (file, ...flags) => run(bin('tsc'), ['--strict', '--types', 'node', ...flags, file], { cwd });
  const mypy = async (...targets) =>
    run((await pythonEnv()).mypy, ['--strict', '--cache-dir', repo('.cache/mypy-sdks'), ...targets], {
      cwd,
      env: { ...process.env, MYPYPATH: packages.join(':') },
    });

  return {
    cwd,
    write,
    tsc,
    mypy,
    runPython,

    /** Fails if Biome or Ruff would lay out the SDKs of these names differently. */
    async expectFormatted(stems, languages = ['ts', 'python']) {
      const style = ['--line-width=120', '--indent-style=space', '--javascript-formatter-quote-style=single'];
      const formatters = {
        ts: [bin('biome'), 'format', ...style],
        python: [(await pythonEnv()).ruff, 'format', '--diff', '--no-cache'],
      };
      for (const lang of languages) {
        const [program, ...args] = formatters[lang];
        await run(program, [...args, ...stems.map((stem) => `${stem}-${lang}`)], { cwd });
      }
    },

    /** Generates both SDKs through the command, and gives its warnings. */
    async generate(source, name = 'Acme') {
      const stem = name.toLowerCase();
      packages.push(join(cwd, `${stem}-python`));
      const generate = async (lang) => {
        const names = ['--name', name, '--package', `${stem}_mcp`, '--out', `${stem}-${lang}`];
        const { code, stderr } = await belay(['generate', ...source, '--lang', lang, ...names], { cwd });
        expect(code, stderr).toBe(0);
        return stderr;
      };
      return (await Promise.all(['ts', 'python'].map(generate)))[0];
    },

    /** Type-checks, compiles and runs a program, and gives what it printed. */
    async typescript(program) {
      write('main.ts', program);
      await tsc('main.ts', '--module', 'nodenext', '--outDir', 'built');
      return run(process.execPath, ['built/main.js'], { cwd });
    },

    /** Type-checks and runs a program, and gives what it printed. */
    async python(program) {
      write('main.py', program);
      await mypy('main.py');
      return runPython('main.py');
    },
  };
}
