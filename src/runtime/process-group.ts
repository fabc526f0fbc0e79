import { type ChildProcess, spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

/** Windows has no process groups, and a detached child there gets a console of its own. */
export const OWN_GROUP = process.platform !== 'win32';

const PATIENCE_MS = 1500;
const POLL_MS = 20;
const live = new Map<number, NodeJS.Signals>();

/** False once the group is empty. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    if (OWN_GROUP || signal === 0) return process.kill(OWN_GROUP ? -pid : pid, signal);
    return spawnSync('taskkill', ['/pid', `${pid}`, '/t', '/f']).status === 0;
  } catch {
    return false;
  }
}

function killAll(): void {
  for (const [pid, signal] of live) signalGroup(pid, signal);
}

/**
 * Returns a function that stops the child and all its descendants: it closes stdin, then sends TERM, then KILL. If this
 * process exits first, they get `atExit`.
 */
export function superviseGroup(child: ChildProcess, atExit: NodeJS.Signals = 'SIGKILL'): () => Promise<void> {
  const { pid } = child;
  if (pid === undefined) return async () => {};
  if (live.size === 0) process.on('exit', killAll);
  live.set(pid, atExit);

  // The wait holds the process open, and is real time whatever clock Belay runs on.
  async function waitWhile(alive: () => boolean): Promise<void> {
    for (let waited = 0; waited < PATIENCE_MS && alive(); waited += POLL_MS) await delay(POLL_MS);
  }

  let stopping: Promise<void> | undefined;
  async function stop(pid: number): Promise<void> {
    child.stdin?.end();
    await waitWhile(() => child.exitCode === null && child.signalCode === null);
    if (signalGroup(pid, 'SIGTERM')) await waitWhile(() => signalGroup(pid, 0));
    signalGroup(pid, 'SIGKILL');
    live.delete(pid);
    if (live.size === 0) process.off('exit', killAll);
  }
  return () => {
    stopping ??= stop(pid);
    return stopping;
  };
}
