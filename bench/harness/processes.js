import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { repo } from './settings.js';

const status = (pid, field) => new RegExp(`^${field}:\\s+(\\S+)`, 'm').exec(readFileSync(`/proc/${pid}/status`))?.[1];

const cores = status('self', 'Cpus_allowed_list').split(/[-,]/);
/** What is measured runs alone on one core. The load, upstreams and Redis share the other. */
export const [MEASURED_CORE, LOAD_CORE] = [cores[0], cores.at(-1)];

export function pinSelf() {
  if (MEASURED_CORE === LOAD_CORE) throw new Error('The benchmark needs two cores.');
  execFileSync('taskset', ['-apc', LOAD_CORE, String(process.pid)]);
}

export const pinned = (core, command) => ['taskset', '-c', core, ...command];

const cleanups = [];
const started = new Map();
const children = new Set();

process.on('exit', () => {
  for (const child of children) child.kill();
});

export const atEnd = (cleanup) => cleanups.push(cleanup);

/** Makes something at its first use, and again after `stopAll`. */
export const lazy = (make) => () => {
  if (!started.has(make)) started.set(make, make());
  return started.get(make);
};

export async function stopAll() {
  started.clear();
  while (cleanups.length > 0) await cleanups.pop()();
}

/** A folder on the checkout's disk, since a temporary folder may be in memory, where a sync costs nothing. */
export function folder() {
  mkdirSync(repo('.cache/bench'), { recursive: true });
  const path = mkdtempSync(repo('.cache/bench/scratch-'));
  atEnd(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}

/** Starts a program that runs until `stop` or `stopAll`. `ended` gives an error that holds the end of its stderr. */
export function launch(core, command, { env, stdout = 'pipe' } = {}) {
  const log = join(folder(), 'stderr');
  const [program, ...args] = pinned(core, command);
  const child = spawn(program, args, { env, stdio: ['pipe', stdout, openSync(log, 'w')] });
  children.add(child);
  child.stdin.on('error', () => {});
  const ended = once(child, 'exit').then(([code, signal]) => {
    children.delete(child);
    const said = readFileSync(log, 'utf8').slice(-600);
    return Object.assign(new Error(`${command.join(' ')} ended with ${code ?? signal}: ${said}`), { code });
  });
  async function stop() {
    child.kill();
    const impatient = setTimeout(() => child.kill('SIGKILL'), 20_000);
    await ended;
    clearTimeout(impatient);
  }
  atEnd(stop);
  /** Waits for `work`, unless the program ends first. */
  const whileAlive = (work) => Promise.race([work, ended.then((error) => Promise.reject(error))]);
  return { child, ended, stop, whileAlive };
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return String(port);
}

/** Starts the command that `commandFor(port)` gives, and waits until it listens on loopback. */
export async function launchServer(core, commandFor) {
  const port = await freePort();
  const { child, stop, whileAlive } = launch(core, commandFor(port), { stdout: 'ignore' });
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await whileAlive(sleep(5))) {
    const socket = connect(port, '127.0.0.1');
    const open = await once(socket, 'connect').catch(() => false);
    socket.destroy();
    if (open) return { url: `http://127.0.0.1:${port}/mcp`, port, pid: child.pid, stop };
  }
  throw new Error(`Nothing listened on port ${port}.`);
}

/** Resident memory in MB: `VmRSS` is now, `VmHWM` the most so far. */
export const residentMb = (pid, field = 'VmRSS') => (Number(status(pid, field)) * 1024) / 1e6;

/** Processor time so far, to the hundredth of a second. */
export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** Lets a server finish what its turn left behind, so that the next side has the core to itself. */
export async function untilIdle(pid) {
  for (let wait = 0; wait < 50; wait++) {
    const before = cpuSeconds(pid);
    await sleep(100);
    if (cpuSeconds(pid) - before < 0.015) return;
  }
}
