import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { repo, scratch } from './scratch.js';

export const cli = repo('dist/cli/main.js');

/** Runs Belay in this process until the current test ends. `url` is its MCP endpoint. */
export async function embed(config = {}, options = {}) {
  const { createBelay } = await import('../../dist/index.js');
  const belay = await createBelay(
    { store: 'memory', listen: { port: 0 }, log: { level: 'silent' }, drain: '1s', ...config },
    options,
  );
  onTestFinished(() => belay.close());
  return { belay, url: (await belay.listen()).url };
}

/** Runs a `belay` command to its end. */
export const belay = (args, options = {}) =>
  new Promise((resolve) => {
    execFile(process.execPath, [cli, ...args], { maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });

/** Writes a config file into a new folder, so the default SQLite store lands beside it. */
export function configFile(config) {
  const file = join(scratch(), 'belay.json');
  writeFileSync(file, JSON.stringify({ listen: { port: 0 }, ...config }));
  return file;
}

/** Runs `belay serve` as a real process until the current test ends. */
export async function serve(args, { env, cwd } = {}) {
  const child = spawn(process.execPath, [cli, 'serve', ...args], {
    cwd,
    env: { ...process.env, XDG_STATE_HOME: scratch(), ...env },
  });
  const exited = once(child, 'exit');
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(async () => {
    const impatient = setTimeout(() => child.kill('SIGKILL'), 3000);
    await stop();
    clearTimeout(impatient);
  });
  let output = '';
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const match = /Belay is serving (\S+\/mcp)/.exec(output);
        if (match) resolve(match[1]);
      });
    }
    exited.then(() => reject(new Error(`belay serve exited:\n${output}`)));
  });
  return { url, child, stop, output: () => output };
}
