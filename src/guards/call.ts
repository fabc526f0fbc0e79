import type { Caller } from '../auth/caller.js';
import type { Organisation, Policy } from '../config/types.js';
import type { Failure } from '../errors/failure.js';
import type { MirroredArgument } from '../protocol/headers.js';
import type { JsonObject } from '../protocol/json.js';
import type { LogLevel } from '../protocol/log-levels.js';
import type { Answer, Era, RpcNotification, ToolDescription } from '../protocol/messages.js';
import type { Deadline } from '../runtime/deadline.js';
import type { Maybe } from '../runtime/maybe.js';
import type { Trigger } from '../runtime/trigger.js';
import type { Outcome } from './outcome.js';

/** Puts a server's request (elicitation, sampling, roots) to the caller. `withdrawn` takes it back. */
export type Ask = (question: RpcNotification, withdrawn: Trigger) => Promise<Answer>;

/** The way back to the caller of one request. */
export interface Channel {
  readonly era: Era;
  /** Equal for two requests only when they provably come from one client. */
  readonly client: object;
  readonly capabilities: JsonObject;
  /** Undefined when the caller wants no logs. */
  readonly logLevel: LogLevel | undefined;
  /** Fires when the caller will not get the answer. */
  readonly gone: Trigger;
  /** Fires after `gone` if the caller wants the work stopped. A disconnect says so only in the modern era. */
  readonly cancelled: Trigger;
  progress(params: JsonObject): void;
  notify(notification: RpcNotification): void;
  ask: Ask;
}

export interface Issue {
  readonly path: string;
  readonly message: string;
}

/** `value` is what a library tool's `run` receives. */
export type Validation = { readonly value: unknown } | { readonly issues: readonly Issue[] };

/** What is being called. A relayed method stands here as a read tool with the method's name. */
export interface Tool {
  /** The exposed name. */
  readonly name: string;
  readonly server: string;
  /** As its server describes it, under the server's own name for it. */
  readonly description: ToolDescription;
  readonly policy: Policy;
  /** The arguments that 2026 requests repeat in headers. */
  readonly mirrored?: readonly MirroredArgument[];
}

/** One request on its way through the guards, which fill it in as it goes. */
export interface Call {
  readonly requestId: string;
  readonly at: number;
  readonly caller: Caller;
  readonly tool: Tool;
  readonly method: string;
  /** The request's parameters. For a tool, `args` takes the place of their `arguments`. */
  params: JsonObject;
  /** The request's `_meta`. */
  meta: JsonObject;
  /** The `Idempotency-Key` header. */
  readonly keyHeader: string | undefined;
  channel: Channel;
  ask: Ask | undefined;
  organisation: Organisation | undefined;
  args: JsonObject;
  /** The arguments as the tool's own schema parsed them. */
  input: unknown;
  /** The caller's idempotency key. */
  key: string | undefined;
  /** `started` from the moment that the tool may have it. */
  phase: 'waiting' | 'claiming' | 'started';
  deadline: Deadline | undefined;
  /** Fires when nobody is waiting for the answer any more. */
  readonly left: Trigger;
  /** Fires when the tool must stop, with what to answer if it had not started. */
  readonly abort: Trigger<Failure>;
}

export type Next = (call: Call) => Maybe<Outcome>;

/** One step of a call. It refuses by returning a failure, and otherwise passes the call on. */
export type Guard = (call: Call, next: Next) => Maybe<Outcome>;

/** Links the steps as the call goes. Links kept for each of 1,000 tools would not stay in the processor's cache. */
export function runGuards(guards: readonly Guard[], last: Next, call: Call, at = 0): Maybe<Outcome> {
  const guard = guards[at];
  return guard ? guard(call, (passed) => runGuards(guards, last, passed, at + 1)) : last(call);
}

/** Whether a second copy of this call would share its run. */
export const isKeyed = ({ key, tool: { policy } }: Call): boolean =>
  policy.kind === 'write' && policy.idempotency !== 'off' && (key !== undefined || policy.idempotency === 'derive');
