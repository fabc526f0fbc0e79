import type { Client, ElicitRequest, ElicitResult, OAuthClientProvider, Progress } from '@modelcontextprotocol/client';
import type { Dispatcher } from 'undici';
import type { BelayError } from '../errors/belay-error.js';
import type { Clock } from '../runtime/clock.js';

export type { CallToolResult } from '@modelcontextprotocol/client';

/** A server to start and speak to over stdio. It gets a minimal environment plus `env`. */
export interface Command {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
}

export type Target = string | URL | Command;

/** As much of a listed tool as decides how it is retried. */
export interface KnownTool {
  readonly name: string;
  readonly annotations?: Readonly<Record<string, unknown>>;
  readonly inputSchema?: Readonly<Record<string, unknown>>;
  readonly _meta?: Readonly<Record<string, unknown>>;
}

export interface RetryEvent {
  /** Absent when connecting or listing. */
  readonly tool?: string;
  /** The attempt that failed, from 1. */
  readonly attempt: number;
  readonly waitMs: number;
  readonly error: BelayError;
}

export interface ClientOptions {
  /** A bearer token, or a function that is asked for one before each request. */
  readonly token?: string | (() => string | Promise<string>);
  /** An OAuth provider, as the official client takes it. */
  readonly authProvider?: OAuthClientProvider;
  readonly headers?: Readonly<Record<string, string>>;
  /** An undici dispatcher, for a proxy or private certificates. */
  readonly dispatcher?: Dispatcher;
  /** Descriptions to fall back on for tools that the server does not list. */
  readonly knownTools?: readonly KnownTool[];
  /** How long an attempt may go without an answer or progress. Default: the tool's advertised limit and 5 s, else 5 min. */
  readonly timeoutMs?: number;
  /** How far progress can extend an attempt. Default: the tool's advertised limit and 5 s, else 1 h. */
  readonly maxTimeoutMs?: number;
  /** The limit on connecting and on listing tools. Default: `timeoutMs`, else 30 s. */
  readonly connectTimeoutMs?: number;
  /** Default: 3. */
  readonly maxAttempts?: number;
  /** The first pause between attempts, which then doubles. Default: 250. */
  readonly retryDelayMs?: number;
  /** A server's wait over this is not slept: the error carries it. Default: 10 s. */
  readonly maxRetryWaitMs?: number;
  readonly onRetry?: (event: RetryEvent) => void;
  /** Answers a server's question to the user. Timeouts stop while it runs. */
  readonly onElicit?: (question: ElicitRequest['params']) => ElicitResult | Promise<ElicitResult>;
  /** Gets each official `Client` before it connects, to register other capabilities and handlers. */
  readonly configure?: (client: Client) => void;
  readonly clock?: Clock;
  readonly random?: () => number;
}

export interface CallOptions {
  /** Names this write, so that a server which honours keys runs it once. Default: a new key for each call. */
  readonly idempotencyKey?: string;
  /** Ends the call, which then throws the signal's reason. A write may still complete. */
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  readonly maxTimeoutMs?: number;
  readonly onProgress?: (progress: Progress) => void;
  /** Added to the request's `_meta`. */
  readonly meta?: Readonly<Record<string, unknown>>;
}

const DURATIONS = ['timeoutMs', 'maxTimeoutMs', 'connectTimeoutMs', 'retryDelayMs', 'maxRetryWaitMs'] as const;

/** NaN and negative limits would otherwise switch a safeguard off without a word. */
export function checkLimits(options: Pick<ClientOptions, (typeof DURATIONS)[number] | 'maxAttempts'>): void {
  for (const name of DURATIONS) {
    const value = options[name];
    if (value !== undefined && !(typeof value === 'number' && value >= 0)) {
      throw new TypeError(`${name} must be a number of milliseconds, not ${value}.`);
    }
  }
  const { maxAttempts = 1 } = options;
  if (!Number.isInteger(maxAttempts) || maxAttempts < 1) {
    throw new TypeError(`maxAttempts must be a whole number from 1, not ${maxAttempts}.`);
  }
}
