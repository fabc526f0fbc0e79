import type { Effect } from '../errors/codes.js';
import { type Failure, failure } from '../errors/failure.js';
import { andThen } from '../runtime/maybe.js';
import type { Guard } from './call.js';
import { effectOf } from './outcome.js';

export const tooLarge = (limit: number, effect: Effect): Failure =>
  failure('RESULT_TOO_LARGE', `The answer is over the limit of ${limit} bytes.`, { effect, details: { limit } });

/** The exact check. Connections also stop reading an answer that is far past the limit. */
export const resultSize: Guard = (call, next) =>
  andThen(next(call), (outcome) => {
    const { kind, maxResultBytes } = call.tool.policy;
    if ((outcome.bytes ?? 0) <= maxResultBytes) return outcome;
    return { type: 'failure', failure: tooLarge(maxResultBytes, effectOf(kind, outcome)) };
  });
