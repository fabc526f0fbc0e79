import { type Failure, failure } from '../errors/failure.js';
import type { Call } from './call.js';
import type { Failed } from './outcome.js';

/** Only the audit trail sees it: the caller has left. */
export const CANCELLED = failure('CANCELLED', 'The caller cancelled the call.', { effect: 'none' });

/** The outcome of a call whose `abort` has fired. */
export function interrupted(call: Call): Failed {
  const reason = call.abort.reason as Failure;
  if (call.phase !== 'started' || call.tool.policy.kind === 'read') return { type: 'failure', failure: reason };
  const message = `The write was stopped before it answered. ${reason.message}`;
  return { type: 'failure', failure: failure('OUTCOME_UNKNOWN', message, { details: { server: call.tool.server } }) };
}
