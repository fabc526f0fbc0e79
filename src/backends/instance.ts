import { setTimeout as delay } from 'node:timers/promises';
import type { ServerConfig } from '../config/types.js';
import type { Failure } from '../errors/failure.js';
import type { Failed } from '../guards/outcome.js';
import { isAtLeast, type LogLevel } from '../protocol/log-levels.js';
import type { RpcNotification } from '../protocol/messages.js';
import { systemClock } from '../runtime/clock.js';
import type { Maybe } from '../runtime/maybe.js';
import { Trigger } from '../runtime/trigger.js';
import { backoff } from '../runtime/waiting.js';
import type { Host, ListName, Profile } from './backend.js';
import type { Connection } from './connection.js';
import type { Dialler } from './dialler.js';
import { listenForLists, Subscriptions } from './subscriptions.js';
import { readToolList, type ToolList } from './tool-list.js';
import { unreached } from './wires/wire.js';

/** A call waits for a restart that is this near, and is refused if it is further off. */
const WORTH_WAITING_MS = 1000;
/** A connection that lasted this long was not part of a crash loop. */
const STABLE_MS = 10_000;

/** One process or session of a server, restarted for as long as it is wanted. */
export class Instance {
  connection: Connection | undefined;
  profile: Profile | undefined;
  /** A caller's own instance has one only after it has reported a change. */
  list: ToolList | undefined;
  fault: Failed | undefined;
  restarts = 0;
  calls = 0;
  usedAt: number;
  readonly subscriptions = new Subscriptions();

  #failures = 0;
  #nextAttemptAt = 0;
  #attempt: Promise<Connection | Failed> | undefined;
  #giveUp: Trigger<Failure> | undefined;
  #cancelRestart: (() => void) | undefined;
  #listing: Promise<Failure | undefined> | undefined;
  #listIsStale = false;
  #logLevel: LogLevel | undefined;
  #closed = false;

  constructor(
    private readonly config: ServerConfig,
    private readonly dialler: Dialler,
    private readonly host: Host,
    /** The caller that has it to itself. */
    private readonly owner?: string,
  ) {
    this.usedAt = host.clock.now();
  }

  get idle(): boolean {
    return this.calls === 0 && this.subscriptions.size === 0;
  }

  ready(): Maybe<Connection | Failed> {
    if (this.connection) return this.connection;
    if (this.#attempt) return this.#attempt;
    if (this.#closed) return { type: 'failure', failure: unreached(this.config.name, 'was stopped') };
    const waitMs = this.#nextAttemptAt - this.host.clock.now();
    if (this.dialler.eager || waitMs <= 0 || !this.fault) return this.#connect(0);
    if (waitMs <= WORTH_WAITING_MS) return this.#connect(waitMs);
    const { failure } = this.fault;
    return { ...this.fault, failure: failure.retryable ? { ...failure, retryAfterMs: waitMs } : failure };
  }

  /** An answer shows that it is not in a crash loop. */
  answered(): void {
    this.#failures = 0;
  }

  /** A legacy server has one level for all callers, so it is set to the lowest that any wants. */
  wantLogs(connection: Connection, level: LogLevel): void {
    if (
      connection.era === 'modern' ||
      !this.profile?.capabilities.logging ||
      (this.#logLevel && isAtLeast(level, this.#logLevel))
    )
      return;
    this.#logLevel = level;
    void connection.request('logging/setLevel', { level });
  }

  #connect(afterMs: number): Promise<Connection | Failed> {
    this.#cancelRestart?.();
    const giveUp = new Trigger<Failure>();
    this.#giveUp = giveUp;
    this.#attempt = (async () => {
      if (afterMs > 0) await delay(afterMs);
      const { name, startTimeoutMs } = this.config;
      const cancel = systemClock.after(startTimeoutMs, () =>
        giveUp.fire(unreached(name, `did not start within ${startTimeoutMs / 1000} s`)),
      );
      const opened = await this.#open(giveUp).catch((error: Error) =>
        unreached(name, `cannot start: ${error.message}`),
      );
      cancel();
      this.#attempt = undefined;
      return 'code' in opened ? this.#wentDown(opened) : this.#cameUp(opened);
    })();
    return this.#attempt;
  }

  async #open(giveUp: Trigger<Failure>): Promise<Connection | Failure> {
    const { config, host, owner } = this;
    const settings = { server: config.name, host, owner, roots: config.roots || host.stdio, changed: this.#changed };
    const dialled = await this.dialler.dial(settings, giveUp);
    if ('failure' in dialled) return dialled.failure;
    const { connection, profile } = dialled;
    await listenForLists(connection, profile.capabilities, () => void this.#readList(connection));
    if (owner !== undefined && this.list) this.#setList(undefined);
    this.#listIsStale ||= owner === undefined;
    const fault = (this.#listIsStale ? await this.#readList(connection) : undefined) ?? connection.ended.reason;
    if (fault) {
      await connection.close();
      return giveUp.reason ?? fault;
    }
    this.profile = profile;
    return connection;
  }

  #cameUp(connection: Connection): Connection {
    const { clock, logger } = this.host;
    const upAt = clock.now();
    if (this.fault) {
      this.restarts++;
      logger.info({ server: this.config.name }, 'The server is up again');
    }
    this.connection = connection;
    this.fault = undefined;
    this.#logLevel = undefined;
    this.subscriptions.connected(connection);
    connection.ended.on((reason) => {
      this.connection = undefined;
      if (clock.now() - upAt >= STABLE_MS) this.#failures = 0;
      this.#wentDown(reason);
    });
    if (this.#listIsStale) void this.#readList(connection);
    for (const list of ['prompts', 'resources'] as const) {
      if (this.owner === undefined && this.profile?.capabilities[list]) this.host.listChanged(list);
    }
    return connection;
  }

  #wentDown(reason: Failure): Failed {
    // Whatever went wrong in a handshake, no call was sent.
    const failure: Failure =
      reason.effect === 'none' ? reason : unreached(this.config.name, 'did not complete the handshake', reason.details);
    const fault: Failed = {
      type: 'failure',
      failure,
      breakage: failure.code === 'UPSTREAM_UNAVAILABLE' && failure.retryable ? reason : undefined,
    };
    this.fault = fault;
    if (this.#closed) return fault;
    const { clock, logger } = this.host;
    const waitMs = this.#failures === 0 ? 0 : backoff(this.#failures, 50, 30_000);
    this.#failures++;
    this.#nextAttemptAt = clock.now() + waitMs;
    logger.warn({ server: this.config.name, retryInMs: waitMs }, reason.message);
    // A caller's own instance comes back when that caller next needs it.
    if (this.owner === undefined || this.subscriptions.size > 0)
      this.#cancelRestart = clock.after(waitMs, () => void this.#connect(0));
    return fault;
  }

  readonly #changed = (notification: RpcNotification): void => {
    const list = /^notifications\/(tools|prompts|resources)\/list_changed$/.exec(notification.method)?.[1] as
      | ListName
      | undefined;
    if (notification.method === 'notifications/resources/updated') this.subscriptions.updated(notification);
    else if (list && list !== 'tools') this.host.listChanged(list, this.owner);
    else if (list && this.connection) void this.#readList(this.connection);
    else if (list) this.#listIsStale = true;
  };

  /** Reads again for as long as changes arrive during a read. */
  #readList(connection: Connection): Promise<Failure | undefined> {
    this.#listIsStale = true;
    this.#listing ??= (async () => {
      let fault: Failure | undefined;
      while (this.#listIsStale && !fault) {
        this.#listIsStale = false;
        const stop = new Trigger<Failure>();
        const cancel = systemClock.after(this.config.startTimeoutMs, () =>
          stop.fire(unreached(this.config.name, 'did not list its tools in time')),
        );
        const read = await readToolList(connection, stop);
        cancel();
        if ('failure' in read) fault = read.failure;
        else this.#setList(read.text === this.list?.text ? this.list : read);
      }
      this.#listing = undefined;
      return fault;
    })();
    return this.#listing;
  }

  #setList(list: ToolList | undefined): void {
    this.list = list;
    this.host.listChanged('tools', this.owner);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelRestart?.();
    this.#giveUp?.fire(unreached(this.config.name, 'was stopped'));
    const { connection } = this;
    await this.#attempt;
    await connection?.close();
  }
}
