import type { Guard } from './call.js';
import { refuse } from './outcome.js';

export const scopes: Guard = (call, next) => {
  const required = call.tool.policy.scopes;
  const held = call.caller.scopes;
  if (held === 'all' || required.every((scope) => held.has(scope))) return next(call);
  const missing = required.filter((scope) => !held.has(scope));
  const details = { scope: required.join(' '), missing };
  return {
    ...refuse('SCOPE_INSUFFICIENT', `The token lacks the scope ${missing.join(' and ')}.`, { details }),
    lacksScope: true,
  };
};
