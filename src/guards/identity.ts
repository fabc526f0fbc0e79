import { asObject, ExactNumber, parseJson } from '../protocol/json.js';
import type { Guard, Tool } from './call.js';
import { refuse } from './outcome.js';

/** Fills in the arguments that name the caller, and refuses those that name someone else. */
export function identity({ policy, description }: Tool): Guard {
  const properties = asObject(description.inputSchema.properties);
  const rules = Object.entries(policy.identity).map(([argument, part]) => {
    const type = asObject(properties?.[argument])?.type;
    return { argument, part, numeric: type === 'integer' || type === 'number' };
  });
  return (call, next) => {
    for (const { argument, part, numeric } of rules) {
      const own = call.caller[part];
      const given = call.args[argument];
      if (own === undefined || (given != null && !names(given, own))) {
        return refuse('IDENTITY_MISMATCH', `The argument ${argument} must be the token's ${part}.`, {
          details: { argument },
        });
      }
      if (given == null)
        call.args = { ...call.args, [argument]: numeric && /^(0|[1-9]\d*)$/.test(own) ? parseJson(own) : own };
    }
    return next(call);
  };
}

const names = (given: unknown, own: string) =>
  given === own || ((typeof given === 'number' || given instanceof ExactNumber) && `${given}` === own);
