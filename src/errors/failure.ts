import { type AnyCode, type Effect, rowOf, TRANSIENT_STATUSES } from './codes.js';

/** A failure as plain data: cheap to make, since refusals are routine, and safe to store. */
export interface Failure {
  readonly code: AnyCode;
  readonly message: string;
  readonly status: number;
  /** Sending this same request again is safe and may succeed. */
  readonly retryable: boolean;
  readonly retryAfterMs?: number;
  readonly effect: Effect;
  readonly details: Readonly<Record<string, unknown>>;
}

/** A failure as its caller receives it. */
export interface Envelope extends Failure {
  readonly requestId: string;
  readonly tool?: string;
  readonly docsUrl: string;
}

export type FailureOptions = Partial<Omit<Failure, 'code' | 'message'>>;

/** Makes a failure, taking whatever is not given from its code's row. */
export function failure(code: AnyCode, message?: string, options: FailureOptions = {}): Failure {
  const row = rowOf(code);
  const details = options.details ?? {};
  const routeStatus = code === 'UPSTREAM_ERROR' ? errorStatus(options.status ?? details.status) : undefined;
  return {
    code,
    message: message ?? row.meaning,
    status: routeStatus ?? errorStatus(options.status) ?? row.status,
    retryable: options.retryable ?? (routeStatus ? TRANSIENT_STATUSES.includes(routeStatus) : row.retryable),
    retryAfterMs: options.retryAfterMs,
    effect: options.effect ?? row.effect,
    details,
  };
}

const errorStatus = (status: unknown): number | undefined =>
  typeof status === 'number' && Number.isInteger(status) && status >= 400 && status <= 599 ? status : undefined;
