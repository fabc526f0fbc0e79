import type { ServerConfig } from '../config/types.js';
import type { Call } from '../guards/call.js';
import { interrupted } from '../guards/interrupted.js';
import { type Failed, type Outcome, refuse, unknownState } from '../guards/outcome.js';
import { sleep, until } from '../runtime/waiting.js';
import type { Backend, Health, Host, Profile, ServedTool, Watcher } from './backend.js';
import { Connection } from './connection.js';
import type { Dialler } from './dialler.js';
import type { Instance } from './instance.js';
import { Instances } from './instances.js';
import { interpret } from './interpret.js';
import { callParams } from './outgoing.js';
import { Throttle } from './throttle.js';

/** How long one call waits out an upstream's rate limit before its caller is told. */
const PATIENCE_MS = 10_000;

/** An MCP server behind Belay: a child process, an HTTP server or an SDK server in this process. */
export class Upstream implements Backend {
  readonly local = false;
  readonly #instances: Instances;
  readonly #throttle: Throttle;
  readonly #roots: boolean;

  constructor(
    readonly config: ServerConfig,
    dialler: Dialler,
    private readonly host: Host,
  ) {
    this.#instances = new Instances(config, dialler, host);
    this.#throttle = new Throttle(host.clock);
    this.#roots = config.roots || host.stdio;
    void this.reach();
  }

  async reach(): Promise<unknown> {
    return this.#instances.shared.ready();
  }

  get profile(): Profile | undefined {
    return this.#instances.shared.profile;
  }

  get health(): Health {
    const { connection, fault, restarts } = this.#instances.shared;
    return { state: connection ? 'up' : fault ? 'down' : 'starting', fault, restarts, instances: this.#instances.live };
  }

  tools(callerId?: string): readonly ServedTool[] | undefined {
    const shared = this.#instances.shared.list;
    if (callerId === undefined) return shared?.tools;
    const own = this.#instances.existing(callerId)?.list;
    return own && own !== shared && own.text !== shared?.text ? own.tools : undefined;
  }

  async run(call: Call): Promise<Outcome> {
    const instance = this.#instances.for(call.caller.id);
    if (!instance) return this.#full();
    instance.calls++;
    try {
      return await this.#send(call, instance);
    } finally {
      instance.calls--;
      instance.usedAt = this.host.clock.now();
    }
  }

  /** Sends again only what provably reached no tool, or is a read on a lost session. */
  async #send(call: Call, instance: Instance): Promise<Outcome> {
    let waitedMs = 0;
    let sessionWasLost = false;
    for (;;) {
      if (call.abort.fired) return interrupted(call);
      const refusal = this.#throttle.refusal;
      if (refusal) {
        const waitMs = this.#throttle.jittered(refusal.retryAfterMs);
        waitedMs += waitMs;
        if (waitedMs > PATIENCE_MS || waitMs >= (call.deadline?.remainingMs ?? 0))
          return { type: 'failure', failure: refusal };
        await sleep(this.host.clock, waitMs, call.abort);
        continue;
      }
      const ready = instance.ready();
      const connection = ready instanceof Promise ? await until(call.abort, ready) : ready;
      if (!connection || call.abort.fired) return interrupted(call);
      if (!(connection instanceof Connection)) return connection;
      if (connection.era === 'legacy' && call.params.requestState !== undefined) return unknownState();
      if (call.channel.logLevel) instance.wantLogs(connection, call.channel.logLevel);

      const reply = await connection.request(call.method, callParams(call, connection.era, this.#roots), { call });
      if ('answer' in reply) {
        instance.answered();
        this.#throttle.accepted();
      } else if (reply.failure.details.level === 'upstream') {
        call.phase = 'waiting';
        this.#throttle.refused(reply.failure);
        continue;
      } else if (
        reply.sessionLost &&
        !sessionWasLost &&
        (reply.failure.effect === 'none' || call.tool.policy.kind === 'read')
      ) {
        call.phase = 'waiting';
        sessionWasLost = true;
        continue;
      }
      return interpret(call, reply, this.config, this.#roots);
    }
  }

  async watch(call: Call, uri: string, watcher: Watcher): Promise<Failed | (() => void)> {
    const instance = this.#instances.for(call.caller.id);
    if (!instance) return this.#full();
    const connection = await until(call.abort, Promise.resolve(instance.ready()));
    if (!(connection instanceof Connection)) return connection ?? interrupted(call);
    const { begun, remove } = instance.subscriptions.add(connection, uri, watcher);
    const reply = await until(call.abort, begun);
    const outcome = call.abort.fired ? interrupted(call) : reply && interpret(call, reply, this.config, this.#roots);
    if (outcome?.type !== 'failure') return remove;
    remove();
    return outcome;
  }

  rootsChanged(callerId: string): void {
    const connection = this.#instances.existing(callerId)?.connection;
    if (this.#roots && connection?.era === 'legacy') void connection.notify('notifications/roots/list_changed');
  }

  close(): Promise<void> {
    return this.#instances.close();
  }

  #full(): Failed {
    return refuse('OVERLOADED', `The server ${this.config.name} is running for as many callers as it may.`, {
      details: { reason: 'processes' },
    });
  }
}
