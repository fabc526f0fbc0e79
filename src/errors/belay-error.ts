import type { AnyCode, Effect } from './codes.js';
import { type Failure, type FailureOptions, failure } from './failure.js';

export interface BelayErrorOptions extends FailureOptions {
  readonly requestId?: string;
  readonly tool?: string;
  readonly docsUrl?: string;
  /** The server's own spelling of the code. */
  readonly wireCode?: string;
  /** Stays in this process: it is logged, never sent. */
  readonly cause?: unknown;
}

const BRAND = Symbol.for('mcp-belay.error');

/** What a tool throws to refuse a call, and the base of everything that the client throws. */
export class BelayError extends Error implements Failure {
  readonly code: AnyCode;
  readonly status: number;
  readonly retryable: boolean;
  readonly retryAfterMs?: number;
  readonly effect: Effect;
  readonly details: Readonly<Record<string, unknown>>;
  readonly requestId?: string;
  readonly tool?: string;
  readonly docsUrl?: string;
  readonly wireCode?: string;

  constructor(code: AnyCode, message?: string, options: BelayErrorOptions = {}) {
    const fields = failure(code, message, options);
    super(fields.message, options.cause === undefined ? undefined : { cause: options.cause });
    this.name = new.target.name;
    this.code = code;
    this.status = fields.status;
    this.retryable = fields.retryable;
    this.retryAfterMs = fields.retryAfterMs;
    this.effect = fields.effect;
    this.details = fields.details;
    this.requestId = options.requestId;
    this.tool = options.tool;
    this.docsUrl = options.docsUrl;
    this.wireCode = options.wireCode;
  }

  /** Whether this error reports another server's failure, as the client's errors do. */
  get remote(): boolean {
    return false;
  }

  get retryAfterSeconds(): number | undefined {
    return this.retryAfterMs === undefined ? undefined : Math.ceil(this.retryAfterMs / 1000);
  }

  get scope(): string | undefined {
    return this.#text('scope');
  }

  get reason(): string | undefined {
    return this.#text('reason');
  }

  get feature(): string | undefined {
    return this.#text('feature');
  }

  get limit(): number | undefined {
    return typeof this.details.limit === 'number' ? this.details.limit : undefined;
  }

  get [BRAND](): true {
    return true;
  }

  #text(field: string): string | undefined {
    const value = this.details[field];
    return typeof value === 'string' ? value : undefined;
  }
}

/** Unlike `instanceof`, this also recognises an error from a second copy of the package. */
export const isBelayError = (value: unknown): value is BelayError => value instanceof Error && BRAND in value;
