import { failure } from '../errors/failure.js';
import { type JsonObject, parseJson, writeJson } from '../protocol/json.js';
import type { Claim } from '../stores/store.js';
import type { Outcome } from './outcome.js';

const NOT_RUN_AGAIN =
  'This call repeats one whose answer was lost, so it was not run again. Calling again with the same arguments will run it.';

/** Part of the stores' format: a change here needs a new store version. */
export const storedAnswer = (outcome: Outcome): string =>
  writeJson(
    outcome.type === 'failure' ? { failure: outcome.failure, upstream: outcome.upstream } : { result: outcome.result },
  );

/** The answer for a copy of a write that has already run. Without a key, it says how to run the write on purpose. */
export function replay(claim: Extract<Claim, { state: 'finished' | 'unknown' }>, keyed: boolean): Outcome {
  const outcome = claim.state === 'unknown' ? unknown() : { replayed: true, ...restore(claim) };
  if (keyed) return outcome;
  if (outcome.type !== 'failure') return { ...outcome, result: withNote(outcome.result) };
  const { upstream } = outcome;
  return {
    ...outcome,
    failure: { ...outcome.failure, message: `${outcome.failure.message} ${NOT_RUN_AGAIN}` },
    upstream: upstream && 'result' in upstream ? { result: withNote(upstream.result) } : upstream,
  };
}

const unknown = (): Outcome => ({
  type: 'failure',
  failure: failure('OUTCOME_UNKNOWN', 'An earlier copy of this write reached its tool, and no answer came back.'),
});

function restore({ answer, effect }: Extract<Claim, { state: 'finished' }>): Outcome {
  if (answer !== undefined) {
    const stored = parseJson(answer) as JsonObject;
    return { type: stored.failure ? 'failure' : 'result', ...stored } as Outcome;
  }
  // A made-up success could break the tool's output schema, so a write with no answer to give is a failure that says so.
  if (effect !== 'applied') {
    return {
      type: 'failure',
      failure: failure('TOOL_FAILED', 'This write already ran and failed. Its answer is no longer kept.'),
    };
  }
  const message = 'This write was already applied and was not run again. Its answer is not available.';
  return { type: 'failure', failure: failure('CONFLICT', message, { effect, details: { state: 'applied' } }) };
}

const withNote = (result: JsonObject): JsonObject => ({
  ...result,
  content: [...(Array.isArray(result.content) ? result.content : []), { type: 'text', text: NOT_RUN_AGAIN }],
});
