import { createAuthenticator } from '../auth/authenticator.js';
import type { Authenticate, Authenticator } from '../auth/caller.js';
import { policyResolver } from '../config/policy.js';
import type { Config, Policy } from '../config/types.js';
import type { Dialect } from '../dialects/dialect.js';
import { DIALECTS } from '../dialects/index.js';
import { type Call, type Guard, type Next, runGuards } from '../guards/call.js';
import { Slots } from '../guards/concurrency.js';
import { relayGuards, type SharedParts, toolGuards } from '../guards/order.js';
import { type LookUpOrganisation, type Organisations, organisations } from '../guards/organisation.js';
import { suspension } from '../guards/suspension.js';
import type { ToolDescription } from '../protocol/messages.js';
import type { Listeners } from '../relay/listeners.js';
import { type RelayedMethod, relayedMethods } from '../relay/methods.js';
import type { Clock } from '../runtime/clock.js';
import { Catalogue, type Resolved } from './catalogue.js';
import { listed } from './listing.js';
import type { Server } from './servers.js';

/** What stays the same across reloads. */
export interface Fixtures extends Omit<SharedParts, 'suspension' | 'organisations' | 'limits'> {
  readonly clock: Clock;
  readonly listeners: Listeners;
  readonly authenticate?: Authenticate;
  readonly organisation?: LookUpOrganisation;
}

export interface Entry extends Resolved {
  readonly listed: ToolDescription;
  readonly run: Next;
}

/** All that follows from one config. A request keeps the one that it arrived under. */
export class Setup {
  readonly authenticator: Authenticator;
  readonly dialect: Dialect;
  readonly organisations: Organisations;
  readonly catalogue: Catalogue<Entry>;
  readonly upstreams: readonly Server[];
  readonly relay: {
    readonly methods: ReadonlyMap<string, RelayedMethod>;
    readonly guards: Guard[];
    readonly policy: Policy;
  };
  readonly #shared: SharedParts;
  readonly #slots: Map<string, Slots>;

  constructor(
    readonly config: Config,
    readonly servers: readonly Server[],
    fixtures: Fixtures,
    previous?: Setup,
  ) {
    this.authenticator = createAuthenticator(config, fixtures);
    this.dialect = DIALECTS[config.dialect];
    this.organisations = organisations(config, fixtures.organisation);
    this.#shared = {
      ...fixtures,
      organisations: this.organisations,
      suspension: suspension(this.organisations),
      limits: config.limits,
    };
    this.#slots = previous ? previous.#slots : new Map();
    this.catalogue = new Catalogue(
      config,
      servers,
      (resolved) => this.#prepare(resolved),
      previous?.catalogue.callersWithOwnLists,
    );
    this.upstreams = servers.filter(({ backend }) => !backend.local);
    this.relay = {
      methods: relayedMethods(this.upstreams, fixtures.listeners, fixtures.clock),
      guards: relayGuards(this.#shared),
      policy: {
        ...policyResolver({ ...config, tools: new Map() }).resolve('', { readOnlyHint: true }).policy,
        kind: 'read',
        scopes: [config.scopes.read],
      },
    };
  }

  #prepare(resolved: Resolved): Entry {
    const { tool, served, server } = resolved;
    const { backend, breaker, slots } = server;
    const { config, local } = backend;
    const { concurrency, queue } = tool.policy;
    const guards = toolGuards(
      tool,
      {
        keyScope: config.keyScope,
        local,
        check: served.check,
        breaker: breaker?.guard,
        concurrency: [
          concurrency === undefined ? undefined : this.#slotsOf(tool.name).guard(concurrency, queue),
          config.concurrency === undefined ? undefined : slots.guard(config.concurrency, config.queue),
        ],
      },
      this.#shared,
    );
    const last: Next = (call) => backend.run(call);
    return {
      ...resolved,
      listed: listed(tool, local, this.#shared.store.durable),
      run: (call: Call) => runGuards(guards, last, call),
    };
  }

  #slotsOf(tool: string): Slots {
    const slots = this.#slots.get(tool) ?? new Slots();
    this.#slots.set(tool, slots);
    return slots;
  }
}
