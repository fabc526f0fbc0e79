import { type Admin, createAdmin } from '../admin/admin.js';
import type { Authenticate, Authenticator, Caller } from '../auth/caller.js';
import type { Host, ListName } from '../backends/backend.js';
import type { Config } from '../config/types.js';
import type { HttpReply, HttpRequest } from '../edge/http-types.js';
import { Load, STOPPING } from '../edge/load.js';
import type { Service, Unrouted } from '../edge/service.js';
import type { Failure } from '../errors/failure.js';
import { finalRecord } from '../guards/audit.js';
import type { Guard } from '../guards/call.js';
import type { LookUpOrganisation } from '../guards/organisation.js';
import { Runs } from '../guards/runs.js';
import { type OnLate, timeout } from '../guards/timeout.js';
import { RequestChannel } from '../relay/channel.js';
import type { Inbound, Reply } from '../relay/inbound.js';
import { Listeners } from '../relay/listeners.js';
import { Parking } from '../relay/parking.js';
import { rounds } from '../relay/rounds.js';
import { Sessions } from '../relay/sessions.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Maybe } from '../runtime/maybe.js';
import { patiently } from '../runtime/waiting.js';
import { openStore } from '../stores/open.js';
import type { Store } from '../stores/store.js';
import { callTool, type Recorder } from './call-tool.js';
import { otherMethod } from './other-methods.js';
import { publicPage } from './public-pages.js';
import { refusal } from './replies.js';
import { Retirement } from './retirement.js';
import { type OwnServers, startServers } from './servers.js';
import { type Fixtures, Setup } from './setup.js';
import { serverStatus, toolStatus } from './status.js';

/** How long shutdown waits for the calls that it has stopped to be answered and recorded. */
const LAST_WORDS_MS = 1000;
const NEED_RESTART = ['listen', 'store', 'log'] as const;

export interface CoreOptions extends OwnServers {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly stdio?: boolean;
  readonly guards?: readonly Guard[];
  readonly authenticate?: Authenticate;
  readonly organisation?: LookUpOrganisation;
}

/** Belay behind its edges: the one place where the parts are put together, reloaded and stopped. */
export class Core implements Service {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly sessions: Sessions;
  readonly load = new Load(() => this.config);
  readonly admin: Admin;
  config: Config;

  #setup: Setup;
  #changing: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;
  readonly #runs = new Runs();
  readonly #retirement = new Retirement(this.#runs);
  readonly #parking: Parking;
  readonly #fixtures: Fixtures;
  readonly #recorder: Recorder;
  readonly #host: Host;

  static async start(config: Config, options: CoreOptions): Promise<Core> {
    const core = new Core(config, await openStore(config.store, options), options);
    try {
      await core.reload(config);
    } catch (error) {
      await core.close();
      throw error;
    }
    return core;
  }

  private constructor(
    private readonly first: Config,
    private readonly store: Store,
    private readonly options: CoreOptions,
  ) {
    const { clock, logger, authenticate, organisation, guards = [], stdio = false } = options;
    const limits = () => this.config.sessions;
    const authenticated = () => this.authenticator.required;
    const onLate: OnLate = (call, outcome) => {
      if (call.method === 'tools/call') store.audit.append(finalRecord(call, call.tool, outcome, clock.now()));
    };
    this.clock = clock;
    this.logger = logger;
    this.config = first;
    this.sessions = new Sessions(clock, limits);
    this.#parking = new Parking(clock, limits, onLate);
    this.#fixtures = {
      store,
      clock,
      logger,
      authenticate,
      organisation,
      custom: guards,
      listeners: new Listeners(limits),
      rounds: rounds(this.#parking),
      timeout: timeout(clock, this.#runs, onLate),
    };
    this.#setup = new Setup(first, [], this.#fixtures);
    this.#host = {
      clock,
      logger,
      stdio,
      authenticated,
      listChanged: (list, callerId) => this.#listChanged(list, callerId),
      soleClient: (callerId) => this.sessions.sole(callerId),
    };
    this.admin = createAdmin({
      store,
      clock,
      logger,
      authenticated,
      config: () => this.config,
      status: {
        servers: () => this.#setup.servers.map(serverStatus),
        tools: () => [...this.#setup.catalogue.for().values()].map(toolStatus),
        load: () => ({
          calls: this.load.count,
          sessions: this.sessions.size + this.#fixtures.listeners.size,
          parked: this.#parking.size,
        }),
      },
    });
    this.#recorder = {
      clock,
      logger,
      record: (record, audited) => {
        this.admin.observe(record);
        if (audited) store.audit.append(record);
      },
    };
  }

  get authenticator(): Authenticator {
    return this.#setup.authenticator;
  }

  get setup(): Setup {
    return this.#setup;
  }

  async serve(inbound: Inbound): Promise<void> {
    const channel = new RequestChannel(inbound);
    const reply = await (inbound.request.method === 'tools/call' ? callTool : otherMethod)(
      this.#setup,
      channel,
      this.#recorder,
    );
    if (reply) channel.end(reply);
  }

  refuse(failure: Failure, request: Unrouted): Reply {
    return refusal(this.#setup, failure, request);
  }

  rootsChanged(caller: Caller): void {
    for (const { backend } of this.#setup.servers) backend.rootsChanged?.(caller.id);
  }

  page(request: HttpRequest, url: URL, baseUrl: string): Maybe<HttpReply | undefined> {
    const state = { storeFault: this.store.fault, draining: this.load.stopping };
    return publicPage(this.#setup, state, request, url, baseUrl) ?? this.admin.route(request, url);
  }

  /** Requests that arrive from now on get the new config. If it is refused, the old one stays. */
  reload(config: Config): Promise<void> {
    const done = this.#changing.then(() => this.#adopt(config));
    this.#changing = done.catch(() => {});
    return done;
  }

  async #adopt(config: Config): Promise<void> {
    if (this.#closing) throw new Error('Belay has been closed.');
    const { logger } = this;
    const old = this.#setup;
    const servers = await startServers(config, this.options, this.#host, old.servers);
    const setup = new Setup(config, servers, this.#fixtures, old);
    this.#setup = setup;
    this.config = config;

    const replaced = old.servers.filter(({ backend }) => !servers.some((server) => server.backend === backend));
    for (const { backend } of replaced) this.#retirement.add(backend, this.clock.now());
    for (const list of replaced.length > 0 ? (['tools', 'prompts', 'resources'] as const) : (['tools'] as const))
      this.#listChanged(list);

    for (const warning of config.warnings) logger.warn({}, warning);
    if (servers.length === 0) logger.warn({}, 'No server is configured, so there are no tools');
    for (const key of NEED_RESTART) {
      if (JSON.stringify(config[key]) !== JSON.stringify(this.first[key]))
        logger.warn({ key }, 'This change takes effect at the next start');
    }
    void setup.catalogue.ready().then(() => {
      if (!servers.every(({ backend }) => backend.tools())) return;
      for (const pattern of setup.catalogue.unmatched()) logger.warn({ pattern }, `tools.${pattern} matches no tool`);
    });
  }

  #listChanged(list: ListName, callerId?: string): void {
    if (list === 'tools') this.#setup.catalogue.changed(callerId);
    this.sessions.listChanged(list, callerId);
    this.#fixtures.listeners.listChanged(list, callerId);
  }

  /** Refuses new requests, lets running ones finish for as long as `drain` allows, and then stops everything. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const idle = () => this.load.idle().then(() => this.#runs.idle());
    this.load.stopping = true;
    this.#parking.close();
    await this.#changing;
    await patiently(this.config.drainMs, idle());
    this.#runs.abort(STOPPING);
    await Promise.all([this.#retirement.close(), ...this.#setup.servers.map(({ backend }) => backend.close())]);
    await patiently(LAST_WORDS_MS, idle());
    this.#fixtures.listeners.close();
    this.sessions.close();
    this.admin.close();
    await this.store.close();
  }
}
