import { failure } from '../errors/failure.js';
import type { Clock } from '../runtime/clock.js';
import { Deadline } from '../runtime/deadline.js';
import { type Call, type Guard, isKeyed } from './call.js';
import { CANCELLED } from './interrupted.js';
import type { Outcome } from './outcome.js';
import type { Runs } from './runs.js';

/** Hears how a write ended after its caller was told something else. */
export type OnLate = (call: Call, outcome: Outcome) => void;

/** Decides when the caller stops waiting and when the tool must stop, which differ for a write. */
export const timeout =
  (clock: Clock, runs: Runs, onLate: OnLate): Guard =>
  (call, next) =>
    new Promise((resolve, reject) => {
      const { kind, timeoutMs, maxTimeoutMs, graceMs } = call.tool.policy;
      let cancelGrace: (() => void) | undefined;

      const deadline = new Deadline(clock, timeoutMs, maxTimeoutMs, (limitMs) => {
        const message = `The tool did not answer within Belay's limit of ${limitMs / 1000} s.`;
        const details = { layer: 'belay', timeoutMs: limitMs };
        const harmless = failure('TIMEOUT', message, { effect: 'none', details });
        if (kind === 'write' && call.phase === 'started') {
          resolve({ type: 'failure', failure: failure('TIMEOUT', message, { retryable: isKeyed(call), details }) });
          cancelGrace = clock.after(graceMs, () => call.abort.fire(harmless));
        } else {
          resolve({ type: 'failure', failure: call.phase === 'claiming' ? failure('IN_PROGRESS') : harmless });
          call.abort.fire(harmless);
        }
        call.left.fire(true);
      });
      call.deadline = deadline;

      const { gone, cancelled } = call.channel;
      gone.on(() => {
        call.left.fire(true);
        if (call.phase !== 'started') call.abort.fire(CANCELLED);
        else if (!isKeyed(call)) cancelled.on(() => call.abort.fire(CANCELLED));
      });

      runs.add(call);
      const ended = () => {
        runs.delete(call);
        deadline.end();
        cancelGrace?.();
      };
      Promise.resolve(next(call)).then(
        (outcome) => {
          ended();
          if (cancelGrace) onLate(call, outcome);
          else resolve(outcome);
        },
        (error) => {
          ended();
          reject(error);
        },
      );
    });
