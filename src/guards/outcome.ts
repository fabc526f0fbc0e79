import type { AnyCode, Effect } from '../errors/codes.js';
import { type Failure, type FailureOptions, failure } from '../errors/failure.js';
import { withoutCallerAuth } from '../errors/normalise.js';
import type { JsonObject } from '../protocol/json.js';
import { type Answer, type Kind, RPC } from '../protocol/messages.js';

interface Common {
  /** The size of the tool's answer. Within the tool's limit, it may be an upper bound. */
  readonly bytes?: number;
  readonly replayed?: boolean;
}

export interface Failed extends Common {
  readonly type: 'failure';
  readonly failure: Failure;
  /** The upstream's own words. */
  readonly upstream?: Answer;
  /** The failed connection or crash behind it. Calls that met the same one share this object. */
  readonly breakage?: object;
  /** Refused by the scope guard. */
  readonly lacksScope?: boolean;
}

export type Outcome =
  | ({ readonly type: 'result'; readonly result: JsonObject } & Common)
  /** `input_required`: the tool wants another round. */
  | ({ readonly type: 'input'; readonly result: JsonObject } & Common)
  | Failed;

/** Refuses a call that has not reached its tool. */
export const refuse = (code: AnyCode, message?: string, options?: FailureOptions): Failed => ({
  type: 'failure',
  failure: failure(code, message, { effect: 'none', ...options }),
});

/** Refuses a `requestState` that names no call of this caller's that is waiting here. */
export function unknownState(): Failed {
  const message = 'The requestState is not valid here, or has expired. Start the call again without it.';
  return { ...refuse('INVALID_INPUT', message), upstream: { error: { code: RPC.invalidParams, message } } };
}

/** A tool's or an upstream's failure, made true for the kind of tool that met it. */
export function failedAs(kind: Kind, met: Failure): Failure {
  const fault = withoutCallerAuth(met);
  if (kind === 'write') return fault.effect === 'none' ? fault : { ...fault, retryable: false };
  if (fault.code === 'OUTCOME_UNKNOWN')
    return failure('UPSTREAM_UNAVAILABLE', fault.message, { details: fault.details });
  return { ...fault, effect: 'none' };
}

export const effectOf = (kind: Kind | undefined, outcome: Outcome): Effect =>
  outcome.type === 'failure'
    ? outcome.failure.effect
    : outcome.type === 'result' && kind === 'write'
      ? 'applied'
      : 'none';
