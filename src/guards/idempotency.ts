import { failure } from '../errors/failure.js';
import { canonical, digest } from '../protocol/canonical.js';
import type { Logger } from '../runtime/logger.js';
import type { Claim, Settlement, Write, Writes } from '../stores/store.js';
import { auditRecord } from './audit.js';
import { type Call, type Guard, isKeyed, type Next, type Tool } from './call.js';
import { effectOf, type Outcome, refuse } from './outcome.js';
import { replay, storedAnswer } from './replay.js';
import { withoutKey } from './take-key.js';

const FREE: Settlement = { state: 'free' };
const UNKNOWN: Settlement = { state: 'unknown' };

/** For writes: claims each one before it runs, and gives a copy of it the first one's answer. */
export function idempotency({ description, policy }: Tool, keyScope: string, writes: Writes, logger: Logger): Guard {
  const scope = JSON.stringify([keyScope, description.name]);
  const unkeyed = policy.idempotency === 'off' || description.annotations?.idempotentHint === true ? 'none' : 'mark';

  function describe(call: Call): Write {
    const fingerprint = digest(scope + canonical(withoutKey(call.args)));
    const keyed = isKeyed(call);
    return {
      id: keyed ? digest(scope + JSON.stringify([call.caller.id, call.key ?? [fingerprint]])) : call.requestId,
      protection: keyed ? 'key' : unkeyed,
      fingerprint,
      callerId: call.caller.id,
      keepMs: policy.replayMs,
      rerunUnknown: policy.onUnknown === 'rerun',
      audit: auditRecord(call, call.tool, 'STARTED', 'unknown', false, call.at),
    };
  }

  async function run(call: Call, write: Write, next: Next): Promise<Outcome> {
    let running = true;
    if (write.protection === 'mark') call.left.on(() => running && writes.mark(write));
    call.abort.on((reason) => {
      // A tool in this process may ignore its signal. Once the grace is over, copies must not wait for it.
      const overdue = running && call.phase === 'started' && reason.code !== 'CANCELLED';
      if (overdue && !write.rerunUnknown) void writes.settle(write, UNKNOWN);
    });
    const outcome = await next(call);
    running = false;

    const settled = writes.settle(write, settlement(call, write, outcome));
    // Without a key there is nothing to store, and waiting would open a gap in which a lost answer leaves no mark.
    if (write.protection === 'key' || call.left.fired) await settled;
    return outcome;
  }

  function settlement(call: Call, write: Write, outcome: Outcome): Settlement {
    const effect = effectOf('write', outcome);
    if (effect === 'none') return FREE;
    if (outcome.type === 'failure' && outcome.failure.code === 'OUTCOME_UNKNOWN') return UNKNOWN;
    const kept =
      write.protection === 'key'
        ? effect === 'applied' || (policy.replayFailures ?? call.key !== undefined)
        : write.protection === 'mark' && call.left.fired;
    return kept ? { state: 'finished', effect, answer: storedAnswer(outcome) } : FREE;
  }

  return async (call, next) => {
    const write = describe(call);
    let claim: Claim;
    call.phase = 'claiming';
    try {
      claim = await writes.claim(write, call.left);
    } catch (error) {
      logger.warn({ requestId: call.requestId, err: error }, 'A write was refused because the store did not take it');
      return refuse('OVERLOADED', 'The write was not run, because it could not be recorded first.', {
        details: { reason: 'store' },
      });
    } finally {
      call.phase = 'waiting';
    }
    if (claim.state === 'won') return run(call, write, next);
    if (claim.state === 'mismatch') return refuse('IDEMPOTENCY_CONFLICT');
    if (claim.state === 'running') return { type: 'failure', failure: failure('IN_PROGRESS') };
    return replay(claim, write.protection === 'key');
  };
}
