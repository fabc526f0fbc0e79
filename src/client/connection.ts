import { Client, SdkError, SdkErrorCode, type StandardSchemaV1 } from '@modelcontextprotocol/client';
import { ToolError } from '../errors/remote-errors.js';
import { isObject, type JsonObject } from '../protocol/json.js';
import type { ToolDescription } from '../protocol/messages.js';
import { type Clock, LONGEST_TIMER_MS } from '../runtime/clock.js';
import { Deadline } from '../runtime/deadline.js';
import { VERSION } from '../runtime/version.js';
import { unlessAborted } from './clock.js';
import { DEFAULTS } from './defaults.js';
import { connectionFault, Fault, messageOf, timeoutFault } from './fault.js';
import type { CallToolResult, ClientOptions } from './options.js';
import type { Plan, ToolCall } from './plan.js';
import { UNCHECKED_LIST, type Wire } from './wire.js';

/** The official schema drops a tool's unknown members. */
const AS_SENT: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'belay', validate: (value) => ({ value: value as JsonObject }) },
};

/** The official client wraps a fault from its probe, and raises errors of its own for answers that it cannot use. */
function asFault(thrown: unknown): Fault {
  const cause = thrown instanceof SdkError && thrown.cause instanceof Fault ? thrown.cause : thrown;
  if (cause instanceof Fault) return cause;
  if (cause instanceof SdkError && cause.code === SdkErrorCode.ConnectionClosed) {
    return connectionFault('broken', 'The connection closed before the answer.', { cause });
  }
  return new Fault(new ToolError('TOOL_FAILED', messageOf(cause), { cause }), 'answered');
}

/** One handshake with a server: the official client, with every request held to our deadlines. */
export class Connection {
  /** Called when the server says that its tools have changed. */
  onToolsChanged?: () => void;
  readonly #official: Client;
  readonly #connectTimeoutMs: number;
  readonly #deadlines = new Set<Deadline>();

  constructor(
    readonly wire: Wire,
    private readonly options: ClientOptions,
    private readonly clock: Clock,
  ) {
    const { onElicit, configure, connectTimeoutMs, timeoutMs } = options;
    this.#connectTimeoutMs = connectTimeoutMs ?? timeoutMs ?? DEFAULTS.connectTimeoutMs;
    const probeMs = 'pid' in wire ? Math.min(DEFAULTS.silentProbeMs, this.#connectTimeoutMs / 2) : LONGEST_TIMER_MS;
    this.#official = new Client(
      { name: 'mcp-belay', version: VERSION },
      {
        versionNegotiation: { mode: 'auto', probe: { timeoutMs: probeMs } },
        capabilities: onElicit ? { elicitation: { form: {}, url: {} } } : {},
        openTelemetry: true,
      },
    );
    this.#official.setNotificationHandler('notifications/tools/list_changed', () => this.onToolsChanged?.());
    if (onElicit) {
      this.#official.setRequestHandler('elicitation/create', async ({ params }) => {
        const paused = [...this.#deadlines];
        for (const deadline of paused) deadline.pause();
        try {
          return await onElicit(params);
        } finally {
          for (const deadline of paused) deadline.resume();
        }
      });
    }
    configure?.(this.#official);
  }

  async open(skipProbe: boolean): Promise<void> {
    const prior = skipProbe ? ({ kind: 'legacy' } as const) : undefined;
    const handshake = async () => {
      await this.#official.connect(this.wire, { prior, timeout: LONGEST_TIMER_MS });
      if (this.options.onElicit || this.options.configure) await this.wire.listen();
    };
    await this.#bounded(this.#connectLimits(), undefined, (signal) => unlessAborted(handshake(), signal));
  }

  listTools(): Promise<ToolDescription[]> {
    return this.#bounded(this.#connectLimits(), undefined, async (signal) => {
      const tools = new Map<string, ToolDescription>();
      let cursor: unknown;
      for (let pages = 0; pages < DEFAULTS.maxListPages; pages++) {
        const request = { method: UNCHECKED_LIST, params: pages === 0 ? {} : { cursor } };
        const page = await this.#official.request(request, AS_SENT, { signal, timeout: LONGEST_TIMER_MS });
        for (const tool of Array.isArray(page.tools) ? page.tools : []) {
          if (isObject(tool) && typeof tool.name === 'string') tools.set(tool.name, tool as ToolDescription);
        }
        if (!page.nextCursor || page.nextCursor === cursor) return [...tools.values()];
        cursor = page.nextCursor;
      }
      throw new Error(`The server's tool list did not end after ${DEFAULTS.maxListPages} pages.`);
    });
  }

  call(call: ToolCall, plan: Plan, stop: AbortController): Promise<CallToolResult> {
    const params = call.params(plan);
    const { onProgress } = call.options;
    const timeoutMs = call.options.timeoutMs ?? this.options.timeoutMs ?? plan.timeoutMs;
    const maxTimeoutMs =
      call.options.maxTimeoutMs ?? this.options.maxTimeoutMs ?? Math.max(plan.maxTimeoutMs, timeoutMs);
    return this.#bounded({ timeoutMs, maxTimeoutMs }, stop, (signal, deadline) =>
      this.#official.callTool(params, {
        signal,
        timeout: LONGEST_TIMER_MS,
        toolDefinition: plan.definition,
        onprogress(progress) {
          deadline.restart();
          onProgress?.(progress);
        },
      }),
    );
  }

  close(): Promise<void> {
    return this.wire.close();
  }

  #connectLimits() {
    return { timeoutMs: this.#connectTimeoutMs, maxTimeoutMs: this.#connectTimeoutMs };
  }

  /** Runs `work` under a deadline. Whatever it throws becomes a `Fault`, but for the reason that `stop` was given. */
  async #bounded<T>(
    { timeoutMs, maxTimeoutMs }: Pick<Plan, 'timeoutMs' | 'maxTimeoutMs'>,
    stop = new AbortController(),
    work: (signal: AbortSignal, deadline: Deadline) => Promise<T>,
  ): Promise<T> {
    const deadline = new Deadline(this.clock, Math.min(timeoutMs, maxTimeoutMs), maxTimeoutMs, (limitMs) =>
      stop.abort(timeoutFault(limitMs)),
    );
    this.#deadlines.add(deadline);
    try {
      return await work(stop.signal, deadline);
    } catch (thrown) {
      throw stop.signal.aborted ? stop.signal.reason : asFault(thrown);
    } finally {
      deadline.end();
      this.#deadlines.delete(deadline);
    }
  }
}
