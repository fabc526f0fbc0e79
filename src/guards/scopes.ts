import type { Guard } from './call.js';
import { refuse } from './outcome.js';

export const scopes =
  (required: readonly string[]): Guard =>
  (call, next) => {
    const held = call.caller.scopes;
    if (held === 'all' || required.every((scope) => held.has(scope))) return next(call);
    const missing = required.filter((scope) => !held.has(scope));
    const details = { scope: required.join(' '), missing };
    return {
      ...refuse('SCOPE_INSUFFICIENT', `The token lacks the scope ${missing.join(' and ')}.`, { details }),
      lacksScope: true,
    };
  };
