import type { BelayError } from '../errors/belay-error.js';
import type { Effect } from '../errors/codes.js';
import { TransportError } from '../errors/remote-errors.js';
import { DEFAULTS } from './defaults.js';
import type { Fault } from './fault.js';
import type { ClientOptions } from './options.js';
import type { Safety, ToolCall } from './plan.js';

const GRAVITY: readonly Effect[] = ['none', 'unknown', 'applied'];

/** Shared by all of a client's calls, so that retries cannot multiply the load on a server that is down. */
export class RetryBudget {
  #credits: number = DEFAULTS.retryBudget;

  earn(credits: number): void {
    this.#credits = Math.min(this.#credits + credits, DEFAULTS.retryBudget);
  }

  spend(): boolean {
    if (this.#credits < DEFAULTS.retryCost) return false;
    this.#credits -= DEFAULTS.retryCost;
    return true;
  }
}

/** The attempts of one call: whether to make another, and what to report when there are no more. */
export class Attempts {
  /** The number of failed attempts. */
  count = 0;
  /** The safety under which the last request went out. Connecting and listing are reads. */
  #safety: Safety = 'read';
  #effect: Effect = 'none';
  #last: Fault | undefined;
  #paidRetries = 0;
  #sessionRenewed = false;

  constructor(
    private readonly options: ClientOptions,
    private readonly budget: RetryBudget,
  ) {
    budget.earn(1);
  }

  /** Says whether the request may go out. A server can come back from a restart without the protection that it had. */
  begin(safety: Safety): boolean {
    if (this.#effect !== 'none' && safety !== this.#safety) {
      this.#safety = 'unprotected';
      return false;
    }
    this.#safety = safety;
    return true;
  }

  /** A retry that worked was no burden, so its cost comes back. */
  succeeded(): void {
    if (this.#paidRetries > 0) this.budget.earn(DEFAULTS.retryCost);
  }

  /** Records a failure, and gives the wait before the next attempt if there is to be one. */
  failed(fault: Fault): number | undefined {
    this.count++;
    this.#last = fault;
    const effect = this.#effectOf(fault);
    if (GRAVITY.indexOf(effect) > GRAVITY.indexOf(this.#effect)) this.#effect = effect;
    if (!fault.error.retryable || !this.#safeToResend(fault)) return undefined;

    if (fault.sessionLost) {
      // Routine after a deploy, so it is free, but only once.
      if (this.#sessionRenewed) return undefined;
      this.#sessionRenewed = true;
      return 0;
    }

    const {
      maxAttempts = DEFAULTS.maxAttempts,
      retryDelayMs = DEFAULTS.retryDelayMs,
      maxRetryWaitMs = DEFAULTS.maxRetryWaitMs,
      random = Math.random,
    } = this.options;
    const asked = fault.error.retryAfterMs ?? 0;
    if (this.#paidRetries + 1 >= maxAttempts || asked > maxRetryWaitMs || !this.budget.spend()) return undefined;
    const half = Math.min(retryDelayMs * 2 ** this.#paidRetries++, maxRetryWaitMs) / 2;
    return Math.min(Math.ceil(Math.max(asked, half) + random() * half), maxRetryWaitMs);
  }

  /** The last failure, as the outcome of the whole call. */
  error(call?: ToolCall): BelayError {
    const fault = this.#last as Fault;
    const { error } = fault;
    const effect = this.#effect;
    const own = this.#effectOf(fault);
    const lost = own === 'unknown' && fault.delivery === 'broken' && error.code === 'UPSTREAM_UNAVAILABLE';
    const madeKey = effect === 'none' ? undefined : call?.madeKey;
    // Calling again would make another key, so it is safe only with the caller's own.
    const safeToRepeat = effect === 'none' || (this.#safeToResend(fault) && this.#safety !== 'unprotected' && !madeKey);
    const note = own === effect ? '' : ' An earlier attempt may have made the change.';
    return new (error.constructor as typeof BelayError)(lost ? 'OUTCOME_UNKNOWN' : error.code, error.message + note, {
      ...error,
      effect,
      retryable: error.retryable && safeToRepeat,
      tool: error.tool ?? call?.name,
      details: madeKey ? { ...error.details, idempotencyKey: madeKey } : error.details,
      cause: error.cause,
    });
  }

  #effectOf(fault: Fault): Effect {
    return this.#safety === 'read' || fault.delivery === 'unsent' ? 'none' : fault.error.effect;
  }

  #safeToResend(fault: Fault): boolean {
    switch (this.#safety) {
      case 'unprotected':
        return fault.delivery === 'unsent';
      case 'volatile':
        // Whatever broke the connection may have restarted the server, which would then not know the key.
        return this.#effect === 'none' || !(fault.error instanceof TransportError);
      default:
        return true;
    }
  }
}
