import { isObject } from '../protocol/json.js';
import type { ToolDescription } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import { holdingClock, sleep, unlessAborted } from './clock.js';
import { closedFault, Fault } from './fault.js';
import { type CallOptions, type CallToolResult, type ClientOptions, checkLimits, type Target } from './options.js';
import { type Plan, planFor, ToolCall } from './plan.js';
import { Attempts, RetryBudget } from './retry.js';
import { plansOf, type Session, Sessions } from './session.js';

type Step<T> = (session: Session, stop: AbortController, attempts: Attempts) => Promise<T>;

/** An MCP client that retries only what is safe. It connects at first use, and again whenever it must. */
export class BelayClient {
  readonly #options: ClientOptions;
  readonly #clock: Clock;
  readonly #sessions: Sessions;
  readonly #known: Map<string, Plan>;
  readonly #budget = new RetryBudget();
  /** Ends each call that is under way. */
  readonly #underWay = new Set<() => void>();
  #closed = false;

  constructor(target: Target, options: ClientOptions = {}) {
    checkLimits(options);
    this.#options = options;
    this.#clock = options.clock ?? holdingClock;
    this.#sessions = new Sessions(target, options, this.#clock, this.#budget);
    this.#known = plansOf(options.knownTools ?? []);
  }

  /** Connects now, so that a wrong URL or token shows before the first call. */
  async connect(): Promise<void> {
    await this.#retrying(async () => {});
  }

  /** Calls a tool and gives its result. Every failure, `isError` included, is thrown as a `BelayError`. */
  async call(name: string, args: object = {}, options: CallOptions = {}): Promise<CallToolResult> {
    if (!isObject(args)) throw new TypeError("A tool's arguments must be an object.");
    checkLimits(options);
    const call = new ToolCall(name, args, options);
    return this.#retrying((session, stop, attempts) => {
      const plan = session.plans.get(name) ?? this.#known.get(name) ?? planFor({ name });
      if (!attempts.begin(plan.safety)) throw attempts.error(call);
      return session.connection.call(call, plan, stop);
    }, call);
  }

  /** Asks the server for all of its tools. */
  listTools(): Promise<ToolDescription[]> {
    return this.#retrying((session, stop) => unlessAborted(this.#sessions.list(session), stop.signal));
  }

  /** Fails the calls that are under way, and ends the session or the child process. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const end of this.#underWay) end();
    await this.#sessions.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #retrying<T>(step: Step<T>, call?: ToolCall): Promise<T> {
    const signal = call?.options.signal;
    const attempts = new Attempts(this.#options, this.#budget);
    let stop: AbortController;
    let sent = false;
    const onAbort = () => stop.abort(signal?.reason);
    const onClose = () => stop.abort(closedFault(sent ? 'broken' : 'unsent'));
    signal?.addEventListener('abort', onAbort);
    this.#underWay.add(onClose);
    try {
      for (let waitMs: number | undefined = 0; waitMs !== undefined;) {
        stop = new AbortController();
        sent = false;
        let session: Session | undefined;
        try {
          signal?.throwIfAborted();
          if (this.#closed) throw closedFault('unsent');
          if (waitMs > 0) await sleep(this.#clock, waitMs, stop.signal);
          session = this.#sessions.ready ?? (await unlessAborted(this.#sessions.prepare(), stop.signal));
          session.users++;
          sent = true;
          const value = await step(session, stop, attempts);
          attempts.succeeded();
          return value;
        } catch (thrown) {
          if (!(thrown instanceof Fault)) throw thrown;
          waitMs = attempts.failed(thrown);
          if (waitMs !== undefined) {
            this.#options.onRetry?.({ tool: call?.name, attempt: attempts.count, waitMs, error: attempts.error(call) });
          }
        } finally {
          if (session) {
            session.users--;
            this.#sessions.release(session);
          }
        }
      }
      throw attempts.error(call);
    } finally {
      signal?.removeEventListener('abort', onAbort);
      this.#underWay.delete(onClose);
    }
  }
}

/** Makes a client and connects it. */
export async function connect(target: Target, options?: ClientOptions): Promise<BelayClient> {
  const client = new BelayClient(target, options);
  try {
    await client.connect();
  } catch (error) {
    await client.close();
    throw error;
  }
  return client;
}
