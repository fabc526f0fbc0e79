import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePort } from '../test/support/redis.js';
import { rpc } from '../test/support/wire.js';

const START_MS = 120_000;
const repo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function belay(idempotency) {
  return ({ folder, port, upstream: [command, ...args], store }) => {
    const file = join(folder, `${port}.json`);
    // Everything else is the default. The limit is counted, and never reached.
    const defaults = { idempotency, rateLimit: '1000000/min' };
    writeFileSync(file, JSON.stringify({ listen: { port }, store, defaults, servers: { ledger: { command, args } } }));
    return [repo('dist/cli/main.js'), 'serve', '-c', file];
  };
}

const proxy = repo('node_modules/.bin/mcp-proxy');

/** What can stand between the clients and the upstream. */
export const TARGETS = {
  belay: { args: belay('optional'), hasStore: true, restartsUpstream: true },
  'idempotency-off': { args: belay('off'), hasStore: true, restartsUpstream: true },
  'mcp-proxy': { args: ({ port, upstream }) => [proxy, '--host', '127.0.0.1', '--port', port, '--', ...upstream] },
};

/** One gateway process with its upstream, on a port that stays the same across restarts. */
export class Gateway {
  /** How often it exited, once serving, without being killed. */
  crashes = 0;
  #child;
  #exited;
  #serving = false;
  #upstreams = new Set();
  #leash = createServer((socket) => {
    this.#upstreams.add(socket);
    const gone = () => this.#upstreams.delete(socket);
    socket.on('error', gone).on('close', gone).resume();
  });

  static async create(target, { folder, ledger, store }) {
    const gateway = new Gateway();
    await once(gateway.#leash.listen(0, '127.0.0.1'), 'listening');
    const port = await freePort();
    const upstream = [process.execPath, repo('chaos/upstream.js'), ledger, String(gateway.#leash.address().port)];
    return Object.assign(gateway, {
      target,
      url: `http://127.0.0.1:${port}/mcp`,
      log: join(folder, `${port}.log`),
      args: target.args({ folder, port, upstream, store }),
    });
  }

  /** Keeps trying, as a supervisor would: Belay does not start while its store is away. */
  async start() {
    const answers = () => rpc(this.url, 'tools/list', {}, { signal: AbortSignal.timeout(5000) }).catch(() => {});
    await this.#until('start', async () => {
      if (!this.#child) this.#spawn();
      return (await answers())?.result?.tools?.length > 0;
    });
    this.#serving = true;
  }

  async kill() {
    this.#serving = false;
    this.#child?.kill('SIGKILL');
    await this.#exited;
  }

  async pause(ms) {
    this.#child?.kill('SIGSTOP');
    await sleep(ms);
    this.#child?.kill('SIGCONT');
  }

  async killUpstream() {
    await this.#until('restart its upstream', () => this.#upstreams.size > 0);
    this.#serving = this.target.restartsUpstream;
    for (const socket of this.#upstreams) socket.destroy();
    if (this.target.restartsUpstream) return;
    await sleep(100);
    await this.kill();
    await this.start();
  }

  async stop() {
    this.stopped = true;
    await this.kill();
    for (const socket of this.#upstreams) socket.destroy();
    this.#leash.close();
  }

  #spawn() {
    const log = openSync(this.log, 'a');
    this.#child = spawn(process.execPath, this.args, { stdio: ['ignore', log, log] });
    closeSync(log);
    this.#exited = once(this.#child, 'exit').then(() => {
      this.#child = undefined;
      if (this.#serving) this.crashes++;
    });
  }

  async #until(goal, reached) {
    const deadline = Date.now() + START_MS;
    while (!this.stopped && !(await reached())) {
      if (Date.now() > deadline) throw new Error(`A gateway did not ${goal}. Its log is ${this.log}.`);
      await sleep(50);
    }
  }
}
