import { decodeFailure } from '../dialects/decode.js';
import type { Dialect, Report } from '../dialects/dialect.js';
import { CODES, type Code, codeSlug } from '../errors/codes.js';
import { type FailureOptions, failure } from '../errors/failure.js';

/** One way in which a code comes about. */
interface Occasion extends FailureOptions, Partial<Pick<Report, 'stage' | 'keyed' | 'canStepUp'>> {
  readonly when?: string;
}

const scope = { details: { scope: 'tools:write', missing: ['tools:write'] } };
const rate = { limit: 60, windowMs: 60_000, per: 'caller' };
const timeout = { details: { layer: 'belay', timeoutMs: 30_000 } };
const route = { details: { route: 'POST /tickets', status: 503 } };
const size = { details: { limit: 8_388_608 } };

const OCCASIONS: Partial<Record<Code, readonly Occasion[]>> = {
  AUTH_REQUIRED: [{ stage: 'request', details: { reason: 'NO_TOKEN' } }],
  AUTH_EXPIRED: [{ stage: 'request' }],
  INSUFFICIENT_CREDIT: [{ details: { required: 25, balance: 10 } }],
  SCOPE_INSUFFICIENT: [
    { when: 'With a static token', ...scope },
    { when: 'With a JWT', canStepUp: true, ...scope },
  ],
  ENTITLEMENT_LOCKED: [{ details: { feature: 'exports' } }],
  NOT_PERMITTED: [{ details: { reason: 'WRITES_DISABLED' } }],
  IDENTITY_MISMATCH: [{ details: { argument: 'org_id' } }],
  NOT_FOUND: [{ details: { resource: 'ticket 42' } }],
  CONFLICT: [{ details: { state: 'closed' } }],
  IDEMPOTENCY_CONFLICT: [{ keyed: true }],
  IN_PROGRESS: [{ keyed: true }],
  OUTCOME_UNKNOWN: [{ keyed: true, details: { server: 'crm', exitCode: 1 } }],
  REQUEST_TOO_LARGE: [{ stage: 'request', ...size }],
  INVALID_INPUT: [{ details: { issues: [{ path: 'title', message: 'must be string' }] } }],
  RESULT_TOO_LARGE: [
    { when: 'A read', effect: 'none', ...size },
    { when: 'A write', ...size },
  ],
  CONNECTION_EXPIRED: [{ details: { server: 'crm', status: 401 } }],
  RATE_LIMITED: [
    { when: "A tool's own limit", retryAfterMs: 12_000, details: { level: 'tool', ...rate } },
    { when: 'A limit across all tools', retryAfterMs: 12_000, details: { level: 'global', ...rate } },
  ],
  INTERNAL: [
    { when: 'A read', effect: 'none' },
    { when: 'A write', retryable: false },
  ],
  UPSTREAM_UNAVAILABLE: [{ details: { server: 'crm' } }],
  OVERLOADED: [{ details: { reason: 'queue' } }],
  TIMEOUT: [
    { when: 'A read', effect: 'none', ...timeout },
    { when: 'A write with an idempotency key', keyed: true, ...timeout },
    { when: 'A write without a key', retryable: false, ...timeout },
  ],
  UPSTREAM_ERROR: [
    { when: 'A read', effect: 'none', ...route },
    { when: 'A write', retryable: false, ...route },
  ],
};

export interface Sample {
  readonly when?: string;
  readonly status: number;
  readonly retryAfterSeconds?: number;
  readonly body: string;
  readonly wireCode: string;
  /** The class that Belay's client throws for it. */
  readonly errorClass: string;
}

/** A code's responses, written by the encoder that serves calls and read back by the client's decoder. */
export function samples(code: Code, dialect: Dialect, baseUrl: string): Sample[] {
  return (OCCASIONS[code] ?? [{}]).map(({ when, stage = 'tool', keyed = false, canStepUp = false, ...options }) => {
    const envelope = {
      ...failure(code, undefined, options),
      requestId: '3f2b8c1e-7a4d-4e9b-9c56-0d1e2f3a4b5c',
      tool: stage === 'tool' ? 'example_tool' : undefined,
      docsUrl: `${baseUrl}/docs/errors/${codeSlug(code)}`,
    };
    const { status, ...answer } = dialect.encode({
      envelope,
      stage,
      era: 'legacy',
      canSetStatus: true,
      canStepUp,
      keyed,
    });
    const message = 'body' in answer ? answer.body : { jsonrpc: '2.0', id: stage === 'tool' ? 1 : null, ...answer };
    const body = JSON.stringify(message, null, 2);
    const error = decodeFailure({ status, body });
    const retryAfterSeconds = status === 200 ? undefined : error?.retryAfterSeconds;
    return { when, status, retryAfterSeconds, body, wireCode: error?.wireCode ?? code, errorClass: error?.name ?? '' };
  });
}

/** When a call that failed with a code may be sent again. */
export function retryRule(code: Code): string {
  const { retryable, effect } = CODES[code];
  if (code === 'UPSTREAM_ERROR')
    return "If the route's status is 408, 425, 429, 500, 502, 503 or 504, and the call is safe to repeat.";
  if (code === 'INTERNAL') return 'A read, yes. A write, no: it may have done part of its work.';
  if (code === 'TIMEOUT') return 'A read, a write with the same key, or a write that never started.';
  if (code === 'IN_PROGRESS') return 'Yes, with the same key.';
  if (retryable) return 'Yes, after the wait if one is given.';
  return effect === 'none' ? 'Not until its cause is fixed.' : 'No: a write may be made twice.';
}
