import { type AnyCode, type Code, isCode, TRANSIENT_STATUSES } from '../errors/codes.js';
import { type Envelope, failure } from '../errors/failure.js';
import type { JsonObject } from '../protocol/json.js';
import type { Decoded } from './dialect.js';
import { asAmount, asText, fieldsOf, lookUp } from './fields.js';
import { detailsWithTruth, invitesRetry, truthIn, vendorDialect } from './vendor.js';

type Row = readonly [wireCode: string, status?: number];

/** Revspire's one code that may have any status. Without one in its row, it takes Belay's. */
const ROUTE = 'BACKEND_ROUTE_ERROR';

const TO_REVSPIRE: Record<Code, Row> = {
  AUTH_REQUIRED: [ROUTE],
  AUTH_EXPIRED: [ROUTE],
  INSUFFICIENT_CREDIT: [ROUTE],
  SCOPE_INSUFFICIENT: ['INSUFFICIENT_SCOPE', 403],
  ENTITLEMENT_LOCKED: [ROUTE],
  READ_ONLY: [ROUTE],
  NOT_PERMITTED: [ROUTE],
  ORG_SUSPENDED: [ROUTE],
  IDENTITY_MISMATCH: ['IDENTITY_MISMATCH', 403],
  TOOL_NOT_FOUND: ['TOOL_NOT_FOUND', 404],
  NOT_FOUND: [ROUTE],
  CONFLICT: [ROUTE],
  IDEMPOTENCY_CONFLICT: [ROUTE],
  IN_PROGRESS: [ROUTE, 425],
  OUTCOME_UNKNOWN: [ROUTE],
  REQUEST_TOO_LARGE: [ROUTE],
  INVALID_INPUT: ['INVALID_ARGUMENTS', 400],
  IDEMPOTENCY_REQUIRED: ['INVALID_ARGUMENTS', 400],
  RESULT_TOO_LARGE: [ROUTE],
  TOOL_FAILED: [ROUTE],
  CONNECTION_EXPIRED: [ROUTE],
  RATE_LIMITED: ['RATE_LIMITED', 429],
  INTERNAL: [ROUTE],
  UPSTREAM_UNAVAILABLE: [ROUTE],
  OVERLOADED: [ROUTE],
  TIMEOUT: ['TOOL_TIMEOUT', 504],
  UPSTREAM_ERROR: [ROUTE],
};

/** Every other code of Revspire's is spelled as Belay's. */
export const FROM_REVSPIRE: Record<string, Code> = {
  INVALID_ARGUMENTS: 'INVALID_INPUT',
  INSUFFICIENT_SCOPE: 'SCOPE_INSUFFICIENT',
  TOOL_TIMEOUT: 'TIMEOUT',
  [ROUTE]: 'UPSTREAM_ERROR',
};

const belayCode = (wireCode: string): AnyCode => lookUp(FROM_REVSPIRE, wireCode) ?? wireCode;

/** Revspire's clients retry by status, so the status always agrees with the flag. */
function spell({ code, status, retryable, effect }: Envelope): Required<Row> {
  const [wireCode, wireStatus = status]: Row = isCode(code) ? TO_REVSPIRE[code] : [ROUTE];
  if (retryable) return TRANSIENT_STATUSES.includes(wireStatus) ? [wireCode, wireStatus] : [ROUTE, 503];
  return invitesRetry(wireStatus) ? [ROUTE, effect === 'none' ? 424 : 409] : [wireCode, wireStatus];
}

export const revspire = vendorDialect('revspire', ({ envelope }) => {
  const [code, status] = spell(envelope);
  const { message, retryable, retryAfterMs } = envelope;
  const details = detailsWithTruth(envelope, belayCode(code));
  return {
    status,
    body: {
      code,
      message,
      status,
      retryable,
      details: { ...details, retryAfterMs },
    },
  };
});

export function decodeRevspire(body: JsonObject): Decoded | undefined {
  const { code: wireCode, status, retryable } = body;
  if (typeof wireCode !== 'string' || typeof status !== 'number' || typeof retryable !== 'boolean') return undefined;
  if (!('details' in body) || !/^[A-Z][A-Z0-9_]*$/.test(wireCode)) return undefined;
  const details = fieldsOf(body.details);
  const { code, effect } = truthIn(details, belayCode(wireCode));
  const retryAfterMs = asAmount(details.retryAfterMs);
  return { ...failure(code, asText(body.message), { status, retryable, retryAfterMs, effect, details }), wireCode };
}
