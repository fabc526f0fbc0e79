import type { ServedTool } from '../backends/backend.js';
import { type PolicyResolver, policyResolver } from '../config/policy.js';
import type { Config, ResolvedPolicy } from '../config/types.js';
import type { Tool } from '../guards/call.js';
import type { Failed } from '../guards/outcome.js';
import { mirroredArguments } from '../protocol/headers.js';
import { systemClock } from '../runtime/clock.js';
import { sleep } from '../runtime/waiting.js';
import { exposedNames } from './names.js';
import type { Server } from './servers.js';

/** How long a list waits for the servers that are still starting, once one is up. */
const STRAGGLER_MS = 5000;

/** A tool under its exposed name, with its policy. */
export interface Resolved {
  readonly tool: Tool;
  readonly sources: ResolvedPolicy['sources'];
  readonly served: ServedTool;
  readonly server: Server;
}

/** Every server's enabled tools by exposed name. `prepare` adds what is worked out once for each. */
export class Catalogue<Entry> {
  readonly #policies: PolicyResolver;
  #shared: Map<string, Entry> | undefined;
  /** For the callers whose own instance of a server lists other tools. Null until it is needed. */
  readonly #own = new Map<string, Map<string, Entry> | null>();
  readonly #started: Promise<unknown>;
  #reached = 0;

  constructor(
    config: Config,
    private readonly servers: readonly Server[],
    private readonly prepare: (resolved: Resolved) => Entry,
    callersWithOwnLists: Iterable<string> = [],
  ) {
    this.#policies = policyResolver(config);
    for (const callerId of callersWithOwnLists) this.changed(callerId);
    const attempts = servers.map(async ({ backend }) => {
      if (backend.health.state === 'starting') await backend.reach();
      return backend.health.state === 'up';
    });
    const oneIsUp = new Promise<void>((resolve) => {
      for (const attempt of attempts) void attempt.then((up) => up && resolve());
    });
    this.#started = Promise.race([Promise.all(attempts), oneIsUp.then(() => sleep(systemClock, STRAGGLER_MS))]);
  }

  get callersWithOwnLists(): Iterable<string> {
    return this.#own.keys();
  }

  /** Waits for servers that are starting. If none has ever been reached, it tries again, and gives the fault. */
  async ready(): Promise<Failed | undefined> {
    await this.#started;
    this.#catchUp();
    return this.servers.some(({ backend }) => backend.tools()) ? undefined : this.#reach(this.servers);
  }

  /** Why no tool has this name, if that may be because its server has not been reached. Look again afterwards. */
  unreached(name: string): Promise<Failed | undefined> {
    return this.#reach(
      this.servers.filter(({ backend, prefix }) => !backend.tools() && (!prefix || name.startsWith(`${prefix}_`))),
    );
  }

  for(callerId?: string): ReadonlyMap<string, Entry> {
    const own = callerId === undefined ? undefined : this.#own.get(callerId);
    if (own) return own;
    if (own === null && callerId !== undefined)
      return this.#own.set(callerId, this.#build(callerId)).get(callerId) as Map<string, Entry>;
    this.#shared ??= this.#build();
    return this.#shared;
  }

  changed(callerId?: string): void {
    if (callerId === undefined) {
      this.#shared = undefined;
      for (const caller of this.#own.keys()) this.changed(caller);
    } else if (this.servers.some(({ backend }) => backend.tools(callerId))) this.#own.set(callerId, null);
    else this.#own.delete(callerId);
  }

  /** The entries of the config's `tools` that match nothing. */
  unmatched(): string[] {
    return this.#policies.unmatched(this.#resolve().map(({ tool }) => tool.name));
  }

  async #reach(servers: readonly Server[]): Promise<Failed | undefined> {
    await Promise.all(servers.map(({ backend }) => backend.reach()));
    this.#catchUp();
    return servers.some(({ backend }) => backend.tools()) ? undefined : servers[0]?.backend.health.fault;
  }

  /** A request may wait here across a reload, and only the newest catalogue is told when a server comes up. */
  #catchUp(): void {
    const reached = this.servers.filter(({ backend }) => backend.tools()).length;
    if (reached !== this.#reached) this.changed();
    this.#reached = reached;
  }

  #build(callerId?: string): Map<string, Entry> {
    const enabled = this.#resolve(callerId).filter(({ tool }) => tool.policy.enabled);
    return new Map(enabled.map((resolved) => [resolved.tool.name, this.prepare(resolved)]));
  }

  #resolve(callerId?: string): Resolved[] {
    const all = this.servers.flatMap((server) => {
      const { backend } = server;
      return (backend.tools(callerId) ?? backend.tools() ?? []).map((served) => ({ server, served }));
    });
    const names = exposedNames(
      all.map(({ server, served }) => ({
        server: server.backend.config.name,
        prefix: server.prefix,
        name: served.description.name,
      })),
      this.servers.map(({ prefix }) => prefix),
    );
    return all.map(({ server, served }, index) => {
      const name = names[index] as string;
      const { description, declared } = served;
      const { policy, sources } = this.#policies.resolve(name, {
        readOnlyHint: description.annotations?.readOnlyHint === true,
        declared,
      });
      const mirrored = mirroredArguments(description.inputSchema);
      const tool = { name, server: server.backend.config.name, description, policy, mirrored };
      return { tool, sources, served, server };
    });
  }
}
