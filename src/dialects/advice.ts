import { type Effect, isCode, rowOf } from '../errors/codes.js';
import type { Envelope } from '../errors/failure.js';

const EFFECTS: Record<Effect, string> = {
  none: 'Effect: none (nothing was changed).',
  applied: 'Effect: applied (the change was made).',
  unknown: 'Effect: unknown (the change may or may not have been made).',
};

/** What a model reads: the code, the effect, the wait and what to do next. */
export function advice(envelope: Envelope, keyed: boolean): string {
  const { code, message, effect, retryAfterMs, requestId } = envelope;
  const wait = retryAfterMs === undefined ? '' : ` Wait ${Math.ceil(retryAfterMs / 1000)} s first.`;
  return `${code}: ${message}\n${EFFECTS[effect]} ${nextStep(envelope, keyed)}${wait}\nRequest id: ${requestId}`;
}

function nextStep({ code, effect, retryable }: Envelope, keyed: boolean): string {
  if (effect === 'applied') return 'Do not send it again.';
  if (effect === 'unknown') {
    if (!retryable) return 'Check whether it was made before you send it again.';
    return keyed
      ? 'Send the same call again with the same idempotency key to get its answer. It will not run twice.'
      : 'Send the same call again to get its answer.';
  }
  const keep = keyed && code !== 'IDEMPOTENCY_CONFLICT' ? ' Keep the same idempotency key.' : '';
  if (retryable) return `It is safe to send the same call again.${keep}`;
  const row = rowOf(code);
  return `${isCode(code) && !row.retryable ? row.fix : 'The same call will fail again.'}${keep}`;
}
