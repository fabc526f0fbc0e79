import { AuthError } from '../errors/remote-errors.js';
import type { ToolDescription } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import { Connection } from './connection.js';
import { DEFAULTS } from './defaults.js';
import { Endpoint } from './endpoint.js';
import { closedFault, Fault } from './fault.js';
import { HttpWire } from './http-wire.js';
import type { ClientOptions, KnownTool, Target } from './options.js';
import { type Plan, planFor } from './plan.js';
import type { RetryBudget } from './retry.js';
import { StdioWire } from './stdio-wire.js';
import type { Wire } from './wire.js';

/** A connection, and what its server last said of its tools. */
export interface Session {
  readonly connection: Connection;
  plans: Map<string, Plan>;
  /** When the tools must be listed again. */
  expires: number;
  /** The calls that are using it. */
  users: number;
}

export const plansOf = (tools: readonly KnownTool[]) => new Map(tools.map((tool) => [tool.name, planFor(tool)]));

function wireFactory(target: Target, options: ClientOptions, clock: Clock): () => Wire {
  if (typeof target === 'object' && target !== null && 'command' in target) return () => new StdioWire(target, clock);
  const endpoint = new Endpoint(target, options);
  return () => new HttpWire(endpoint, clock);
}

/** Keeps one usable session. Calls that need a new one at the same time share its handshake. */
export class Sessions {
  #current: Session | undefined;
  #preparing: Promise<Session> | undefined;
  #skipProbe = false;
  /** The status with which the last handshake failed. */
  #refusedWith: number | undefined;
  #closed = false;
  readonly #open = new Set<Connection>();
  readonly #newWire: () => Wire;

  constructor(
    target: Target,
    private readonly options: ClientOptions,
    private readonly clock: Clock,
    private readonly budget: RetryBudget,
  ) {
    this.#newWire = wireFactory(target, options, clock);
  }

  /** The session, if a call can use it as it is. */
  get ready(): Session | undefined {
    const session = this.#current;
    return session && !session.connection.wire.stale && session.expires > this.clock.now() ? session : undefined;
  }

  /** Connects and lists the tools, as far as either is needed. */
  prepare(): Promise<Session> {
    this.#preparing ??= this.#prepare().finally(() => {
      this.#preparing = undefined;
    });
    return this.#preparing;
  }

  async list(session: Session): Promise<ToolDescription[]> {
    const tools = await session.connection.listTools();
    session.plans = plansOf(tools);
    session.expires = this.clock.now() + DEFAULTS.toolListTtlMs;
    return tools;
  }

  /** Closes a replaced session once its last call is done: those still out must hear their own answers. */
  release(session: Session): void {
    if (session.users === 0 && session !== this.#current) void this.#discard(session.connection);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#open].map((connection) => this.#discard(connection)));
  }

  async #prepare(): Promise<Session> {
    const old = this.#current;
    if (old?.connection.wire.stale) {
      this.#current = undefined;
      this.release(old);
    }
    try {
      this.#current ??= await this.#connect();
      const session = this.#current;
      await this.list(session).catch((fault: Fault) => {
        // A server may refuse its list and still take calls, which then have no protection.
        if (fault.error.retryable || fault.error instanceof AuthError) throw fault;
        session.plans = new Map();
        session.expires = this.clock.now() + DEFAULTS.refusedListTtlMs;
      });
      return session;
    } catch (thrown) {
      throw thrown instanceof Fault ? thrown.as('unsent') : thrown;
    }
  }

  async #connect(): Promise<Session> {
    if (this.#closed) throw closedFault('unsent');
    const connection = new Connection(this.#newWire(), this.options, this.clock);
    // A proxy with no server behind it refuses both handshakes alike, so the second is then one more retry.
    connection.wire.mayFallBack = ({ error }) => error.status !== this.#refusedWith || this.budget.spend();
    this.#open.add(connection);
    try {
      await connection.open(this.#skipProbe);
    } catch (fault) {
      void this.#discard(connection);
      // If it fails without the probe too, the probe was not the cause.
      this.#skipProbe = connection.wire.diedOfProbe;
      if (this.#skipProbe) return this.#connect();
      this.#refusedWith = (fault as Fault).error.status;
      throw fault;
    }
    this.#refusedWith = undefined;
    const session = { connection, plans: new Map(), expires: 0, users: 0 };
    connection.onToolsChanged = () => {
      session.expires = 0;
    };
    return session;
  }

  async #discard(connection: Connection): Promise<void> {
    await connection.close();
    this.#open.delete(connection);
  }
}
