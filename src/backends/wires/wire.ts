import { type Failure, failure } from '../../errors/failure.js';
import type { Call } from '../../guards/call.js';
import type { Oversize } from '../../protocol/bounded-text.js';
import type { Message } from '../../protocol/classify.js';
import type { JsonObject } from '../../protocol/json.js';
import type { Answer } from '../../protocol/messages.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';

/** A request that got no JSON-RPC answer. The failure is as a write would meet it. */
export interface Loss {
  readonly failure: Failure;
  /** Set for a failed connection or a crash. */
  readonly breakage?: object;
  /** The session was gone, so the request may be sent again on a new one if that is safe. */
  readonly sessionLost?: boolean;
}

export type Reply = { readonly answer: Answer; readonly bytes: number } | Loss;

/** A request that awaits its answer. */
export interface Pending {
  readonly id: number;
  /** Undefined for Belay's own requests. */
  readonly call: Call | undefined;
  /** The most bytes worth reading of its answer. */
  readonly limit: number;
  readonly resolve: (reply: Reply) => void;
  /** How many of its questions are waiting for its caller. */
  asking: number;
  /** Closes the request's own stream, where it has one. */
  hangUp?: () => void;
}

/** What a wire reports. `via` is the request that a message provably belongs to. */
export interface WireEvents {
  readonly server: string;
  readonly clock: Clock;
  readonly logger: Logger;
  /** The most bytes worth reading of any message. */
  limit(): number;
  /** The request with this id, while it is unanswered. */
  pending(id: unknown): Pending | undefined;
  message(message: Message, bytes: number, via?: Pending): void;
  oversize(ends: Oversize, via?: Pending): void;
  settle(pending: Pending, reply: Reply): void;
  /** No new request should be sent, but those under way may still be answered. */
  spent(): void;
  /** Nothing more will be answered. */
  closed(reason: string, details?: JsonObject, permanent?: boolean): void;
}

/** Carries JSON-RPC messages to and from one process or session. */
export interface Wire {
  /** Whether each request has a stream of its own, which a modern server watches for cancellation. */
  readonly streams?: boolean;
  send(message: JsonObject, pending?: Pending): Promise<void> | void;
  /** A legacy handshake has agreed on this version. */
  agreed?(version: string): void;
  /** Opens the stream for messages that belong to no request. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}

export type OpenWire = (events: WireEvents) => Wire;

export const unreached = (server: string, reason: string, details?: JsonObject, retryable = true): Failure =>
  failure('UPSTREAM_UNAVAILABLE', `The server ${server} ${reason}.`, { retryable, details: { server, ...details } });

export const unanswered = (server: string, reason: string, details?: JsonObject): Failure =>
  failure('OUTCOME_UNKNOWN', `The server ${server} ${reason}.`, { details: { server, ...details } });
