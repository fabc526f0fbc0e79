import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import which from 'which';
import { pythonEnv } from '../support/python.js';
import { repo, scratch } from '../support/scratch.js';
import { freshClone, inTerminal, run, userEnv } from './support.js';

const FILESYSTEM = repo('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

const SOURCES = {
  async 'a tarball'() {
    const cwd = freshClone();
    symlinkSync(repo('node_modules'), join(cwd, 'node_modules'));
    const [{ filename }] = JSON.parse(await run('npm', ['pack', '--json'], { cwd }));
    return join(cwd, filename);
  },
  'a git URL': () => `git+${pathToFileURL(freshClone())}`,
};

/** A PATH with only what npm and git need: no compiler, make or Python. */
function barePath() {
  const folder = scratch();
  for (const name of ['node', 'npm', 'sh', 'git', 'basename', 'sed', 'uname'])
    symlinkSync(which.sync(name), join(folder, name));
  return folder;
}

test.each(Object.keys(SOURCES))('installed from %s, Belay does its whole job', { timeout: 600_000 }, async (source) => {
  const cwd = scratch();
  const options = { cwd, env: { ...userEnv, PATH: barePath(), XDG_STATE_HOME: scratch() } };
  await run('npm', ['install', '--engine-strict', '--prefer-offline', await SOURCES[source]()], options);
  const bin = join(cwd, 'node_modules/.bin/belay');
  const belay = (...args) => run(bin, args, options);
  expect(readdirSync(join(cwd, 'node_modules/mcp-belay'))).not.toContain('src');

  const files = join(cwd, 'files');
  mkdirSync(files);
  await belay('init', '--', 'node', FILESYSTEM, files);
  const [, schema] = /\$schema=(\S+)/.exec(readFileSync(join(cwd, 'belay.yaml'), 'utf8'));
  expect(existsSync(join(cwd, schema))).toBe(true);
  const { output, interrupt } = await inTerminal(bin, ['serve', '--port', '0'], /serving \S+\/mcp/, options);
  const [, url] = /serving (\S+\/mcp)/.exec(output);

  await belay('call', url, 'write_file', '{"path":"note.txt","content":"private words"}', '--key', 'k');
  expect(readFileSync(join(files, 'note.txt'), 'utf8')).toBe('private words');

  async function page(path) {
    const response = await fetch(new URL(path, url));
    expect(response.status, path).toBe(200);
    return response.text();
  }
  const assets = [...(await page('/console')).matchAll(/(?:src|href)="([^"#]+\.\w+)"/g)].map(([, path]) => path);
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const path of assets) await page(path);
  expect(await page('/docs/errors/rate-limited')).toContain('RATE_LIMITED');

  const generate = (lang) =>
    belay('generate', '--url', url, '--lang', lang, '--name', 'Acme', '--package', 'acme', '--out', lang);
  await Promise.all([generate('ts'), generate('python')]);
  writeFileSync(
    join(cwd, 'use.mts'),
    `import { createBelay } from 'mcp-belay';
    import { AcmeClient } from './ts/index.js';
    const client = new AcmeClient({ url: '${url}' });
    console.log(typeof createBelay, await client.read.textFile({ path: 'note.txt' }));
    await client.close();`,
  );
  // This checks the shipped declarations too, which may not lean on a package that users lack.
  const strict = ['--strict', '--module', 'nodenext', '--typeRoots', repo('node_modules/@types'), '--types', 'node'];
  await run(repo('node_modules/.bin/tsc'), [...strict, 'use.mts'], options);
  expect(await run('node', ['use.mjs'], options)).toMatch(/function.*private words/);
  const python = `from acme import AcmeClient; print(AcmeClient(url="${url}").read.text_file(path="note.txt"))`;
  expect(await run((await pythonEnv()).python, ['-c', python], { cwd: join(cwd, 'python') })).toContain(
    'private words',
  );

  expect(await interrupt()).toBe(0);
  const audit = await belay('audit', '--json');
  expect(JSON.parse(audit.split('\n')[0])).toMatchObject({ tool: 'write_file', outcome: 'OK', effect: 'applied' });
  expect(audit).not.toMatch(/private words|note\.txt/);
});

test('the lock file names no registry', () => {
  expect(readFileSync(repo('package-lock.json'), 'utf8')).not.toContain('"resolved"');
});
