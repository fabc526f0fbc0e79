// The paths that are not a server under load: the clients, `belay generate` and start-up.
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pythonEnv } from '../../test/support/python.js';
import { paced } from '../harness/paced.js';
import { folder, launch, lazy, MEASURED_CORE } from '../harness/processes.js';
import { repo } from '../harness/settings.js';
import { belayNode, CLI, httpUpstream, startGateway, startProxy } from '../harness/targets.js';
import { isCorrect, read } from '../harness/workloads.js';

const server = httpUpstream('2026');

const RUNTIMES = {
  TypeScript: (name) => ({ command: [...belayNode(name), repo('bench/clients/calls.js')] }),
  async Python() {
    const { python, env } = await pythonEnv();
    return { command: [python, repo('bench/clients/calls.py')], env };
  },
};

function client(language, kind, bytes) {
  const start = lazy(async () => {
    const { command, env } = await RUNTIMES[language](`${kind} client ${bytes}`);
    const program = launch(MEASURED_CORE, [...command, kind, (await server()).url, String(bytes)], { env });
    return { ...program, rates: createInterface({ input: program.child.stdout }) };
  });
  async function sample(seconds) {
    const { child, rates, whileAlive } = await start();
    child.stdin.write(`${seconds}\n`);
    return { value: Number(await whileAlive(once(rates, 'line'))) };
  }
  return { label: `${kind} client`, unit: 'calls/s', sample };
}

export const clientRows = Object.keys(RUNTIMES).flatMap((language) =>
  Object.entries({ small: 0, '1 MB': 1e6 }).map(([size, bytes]) => ({
    name: `${language} client, ${size} result`,
    ours: client(language, 'belay', bytes),
    theirs: client(language, 'official', bytes),
  })),
);

function generate(lang, tools) {
  const upstream = httpUpstream('2026', tools);
  async function sample() {
    const flags = ['--url', (await upstream()).url, '--lang', lang, '--name', 'Acme', '--package', 'acme'];
    const command = [
      ...belayNode(`generate ${lang} ${tools}`),
      CLI,
      'generate',
      ...flags,
      '--out',
      join(folder(), 'sdk'),
    ];
    const start = performance.now();
    const end = await launch(MEASURED_CORE, command, { stdout: 'ignore' }).ended;
    if (end.code !== 0) throw end;
    return { value: performance.now() - start };
  }
  return { label: `${tools} tools`, unit: 'ms', sample };
}

export const generateRows = ['ts', 'python'].map((lang) => ({
  name: `\`belay generate --lang ${lang}\`, 1,000 tools`,
  ours: generate(lang, 1000),
  theirs: generate(lang, 10),
}));

function startUp(label, startServer) {
  async function sample() {
    const start = performance.now();
    const { url, stop } = await startServer();
    const [{ number, answer }] = await paced(url, read(), 1, 1);
    const value = performance.now() - start;
    await stop();
    if (!isCorrect(read(), number, answer)) throw new Error(`The first answer was wrong: ${answer}`);
    return { value };
  }
  return { label, unit: 'ms', sample };
}

export const startUpRow = {
  name: 'Start-up, to the first answer',
  ours: startUp('Belay gateway', () => startGateway('Belay start-up')),
  theirs: startUp('mcp-proxy', startProxy),
};
