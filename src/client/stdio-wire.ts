import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { spawn } from 'cross-spawn';
import { isObject, type JsonObject } from '../protocol/json.js';
import { readLines } from '../protocol/lines.js';
import type { Clock } from '../runtime/clock.js';
import { OWN_GROUP, superviseGroup } from '../runtime/process-group.js';
import { within } from '../runtime/waiting.js';
import { DEFAULTS } from './defaults.js';
import { connectionFault, type Fault, messageOf } from './fault.js';
import type { Command } from './options.js';
import { isResponse, readJson, Wire, writeMessage } from './wire.js';

/** A server in a child process. */
export class StdioWire extends Wire {
  #child: ChildProcess | undefined;
  #stop: (() => Promise<void>) | undefined;
  readonly #waiting = new Map<unknown, { resolve(response: JsonObject): void; reject(fault: Fault): void }>();

  constructor(
    private readonly server: Command,
    private readonly clock: Clock,
  ) {
    super();
  }

  /** By these two the official client knows stdio, where a silent probe means an older server. */
  readonly stderr = null;
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.server;
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
      detached: OWN_GROUP,
      windowsHide: true,
    });
    this.#child = child;
    // A script that never closes its client must still let the server save its state.
    this.#stop = superviseGroup(child, 'SIGTERM');
    try {
      await once(child, 'spawn');
    } catch (cause) {
      throw connectionFault('unsent', `Could not start ${command}: ${messageOf(cause)}`, { retryable: false, cause });
    }
    child.once('exit', () => this.#end(child));

    const [stdin, stdout] = [child.stdin as Socket, child.stdout as Socket];
    // A failed write means that the child is gone, which its exit reports.
    stdin.on('error', () => {});
    readLines(
      stdout,
      () => Number.POSITIVE_INFINITY,
      (line) => this.#receive(readJson(line as string)),
    );
    // A call's deadline holds the process open. An idle client must not.
    for (const handle of [child, stdin, stdout]) handle.unref();
  }

  protected async transmit(message: JSONRPCMessage): Promise<void> {
    if (this.stale) throw connectionFault('unsent', 'The server has exited.');
    this.#child?.stdin?.write(`${writeMessage(message)}\n`);
    if (!('method' in message)) return;
    if (!('id' in message)) {
      if (message.method === 'notifications/cancelled') this.#waiting.delete(message.params?.requestId);
      return;
    }
    const response = await new Promise<JsonObject>((resolve, reject) => {
      this.#waiting.set(message.id, { resolve, reject });
    }).catch((fault: Fault) => {
      this.diedOfProbe = message.method === 'server/discover';
      throw fault;
    });
    this.settle(message.method, response);
  }

  async close(): Promise<void> {
    await this.#stop?.();
    this.onclose?.();
  }

  /** Anything else on stdout is a banner or a log line. */
  #receive(message: unknown): void {
    if (isResponse(message)) {
      this.#waiting.get(message.id)?.resolve(message);
      this.#waiting.delete(message.id);
    } else if (isObject(message) && 'method' in message) this.deliver(message);
  }

  async #end(child: ChildProcess): Promise<void> {
    this.stale = true;
    void this.#stop?.();
    // An answer may still be in the pipe, which a process that left the group could hold open for ever.
    const stdout = child.stdout as Socket;
    if (!stdout.closed) await within(this.clock, DEFAULTS.closeStepMs, Promise.allSettled([once(stdout, 'close')]));
    const exitCode = child.exitCode ?? child.signalCode;
    const fault = connectionFault('broken', `The server exited (${exitCode}) before it answered.`, {
      details: { exitCode },
    });
    for (const { reject } of this.#waiting.values()) reject(fault);
    this.#waiting.clear();
  }
}
