import type { Guard } from './call.js';
import { refuse } from './outcome.js';

/** For writes. */
export const readOnly: Guard = (call, next) => {
  if (call.caller.readOnly) return refuse('READ_ONLY');
  if (call.organisation?.writes !== false) return next(call);
  return refuse('NOT_PERMITTED', 'The organisation may not write.', { details: { reason: 'WRITES_DISABLED' } });
};
