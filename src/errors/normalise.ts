import { isBelayError } from './belay-error.js';
import { type Failure, failure } from './failure.js';

/** Turns anything thrown into a failure. Only a `BelayError`'s text reaches the caller. */
export function normalise(thrown: unknown): Failure {
  if (!isBelayError(thrown)) return failure('INTERNAL');
  if (thrown.remote) {
    // The tool may have done half its work before its own call failed.
    return failure('UPSTREAM_ERROR', `A call made by the tool failed with ${thrown.code}.`, {
      retryable: thrown.retryable,
      retryAfterMs: thrown.retryAfterMs,
      details: { route: thrown.tool, status: thrown.status },
    });
  }
  return failure(thrown.code, thrown.message, thrown);
}

/** A 401 would make the caller throw away a good token, so no failure from behind the guards carries one. */
export function withoutCallerAuth(fault: Failure): Failure {
  if (fault.status !== 401 && fault.code !== 'AUTH_REQUIRED' && fault.code !== 'AUTH_EXPIRED') return fault;
  const code = fault.code === 'UPSTREAM_ERROR' ? fault.code : 'CONNECTION_EXPIRED';
  return { ...fault, code, status: 424, retryable: false };
}
