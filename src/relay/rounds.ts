import type { Call, Guard, Next } from '../guards/call.js';
import { CANCELLED } from '../guards/interrupted.js';
import { type Outcome, refuse } from '../guards/outcome.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import type { RpcNotification } from '../protocol/messages.js';
import { andThen } from '../runtime/maybe.js';
import type { Parking } from './parking.js';

const MOST_ROUNDS = 32;
/** The only requests that MCP lets a server answer with `input_required`. */
const HAS_ROUNDS = new Set(['tools/call', 'prompts/get', 'resources/read']);

/** Carries a tool's questions between the eras: a legacy caller is asked by a request, a modern one by an answer. */
export const rounds =
  (parking: Parking): Guard =>
  (call, next) => {
    if (!HAS_ROUNDS.has(call.method)) return next(call);
    return call.channel.era === 'modern'
      ? parking.run(call, next)
      : andThen(next(call), (outcome) => (outcome.type === 'input' ? playRounds(call, next, outcome) : outcome));
  };

/** Does for a legacy caller what a modern one does with `input_required`. */
async function playRounds(call: Call, next: Next, first: Outcome): Promise<Outcome> {
  let outcome = first;
  for (let round = 0; outcome.type === 'input'; round++) {
    if (round === MOST_ROUNDS)
      return refuse('TOOL_FAILED', `The tool still asked for input after ${MOST_ROUNDS} rounds.`);
    call.phase = 'waiting';
    const { inputRequests, requestState } = outcome.result;
    const inputResponses: [string, JsonObject][] = [];
    for (const [name, question] of Object.entries(asObject(inputRequests) ?? {})) {
      const answer = await call.channel.ask(
        (asObject(question) ?? {}) as unknown as RpcNotification,
        call.channel.gone,
      );
      if (call.channel.gone.fired) return { type: 'failure', failure: CANCELLED };
      if ('error' in answer)
        return refuse('TOOL_FAILED', `The tool asked for input and got none. ${answer.error.message.slice(0, 200)}`);
      inputResponses.push([name, answer.result]);
    }
    call.params = { ...call.params, inputResponses: Object.fromEntries(inputResponses), requestState };
    outcome = await next(call);
  }
  return outcome;
}
