import type { Rate } from '../config/types.js';
import type { JsonObject } from '../protocol/json.js';
import type { Logger } from '../runtime/logger.js';
import type { Maybe } from '../runtime/maybe.js';
import type { Store } from '../stores/store.js';
import type { Guard, Tool, Validation } from './call.js';
import { idempotency } from './idempotency.js';
import { identity } from './identity.js';
import type { Organisations } from './organisation.js';
import { plan } from './plan.js';
import { rateLimit } from './rate-limit.js';
import { readOnly } from './read-only.js';
import { resultSize } from './result-size.js';
import { scopes } from './scopes.js';
import { takeKey } from './take-key.js';
import { tracing } from './tracing.js';
import { validate } from './validate.js';

/** What every tool's guards share. */
export interface SharedParts {
  readonly store: Store;
  readonly logger: Logger;
  readonly organisations: Organisations;
  readonly suspension: Guard;
  readonly limits: readonly Rate[];
  /** The application's own guards. */
  readonly custom: readonly Guard[];
  /** Carries a tool's questions between the two eras. */
  readonly rounds: Guard;
  readonly timeout: Guard;
}

/** What belongs to one tool or to its server. */
export interface ToolParts {
  readonly keyScope: string;
  readonly local: boolean;
  readonly check: (args: JsonObject) => Maybe<Validation>;
  readonly breaker: Guard | undefined;
  /** The tool's own, then its server's. */
  readonly concurrency: readonly (Guard | undefined)[];
}

/**
 * The order is part of the contract. Rights come before idempotency, so that a replay needs what the first call needed.
 * The timeout is outside idempotency, so that a write which outlives its caller is still recorded. The size check is
 * inside it, so that an oversize answer is never stored.
 */
export function toolGuards(tool: Tool, own: ToolParts, shared: SharedParts): Guard[] {
  const { policy } = tool;
  const write = policy.kind === 'write';
  return [
    tracing,
    shared.suspension,
    scopes,
    policy.feature === undefined ? undefined : plan(policy.feature, shared.organisations),
    write ? readOnly : undefined,
    Object.keys(policy.identity).length === 0 ? undefined : identity(tool),
    rateLimit(tool, shared.limits, shared.store.rates),
    takeKey(tool, own.local),
    validate(own.check),
    ...shared.custom,
    own.local ? undefined : shared.rounds,
    shared.timeout,
    write ? idempotency(tool, own.keyScope, shared.store.writes, shared.logger) : undefined,
    resultSize,
    own.breaker,
    ...own.concurrency,
  ].filter((guard) => guard !== undefined);
}

/** For resources, prompts, completions and subscriptions. */
export const relayGuards = (shared: SharedParts): Guard[] => [
  tracing,
  shared.suspension,
  scopes,
  shared.rounds,
  shared.timeout,
  resultSize,
];
