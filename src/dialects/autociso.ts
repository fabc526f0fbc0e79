import { type AnyCode, type Code, isCode, rowOf } from '../errors/codes.js';
import { type Envelope, failure } from '../errors/failure.js';
import type { JsonObject } from '../protocol/json.js';
import type { Decoded, Report } from './dialect.js';
import { asAmount, asFlag, asText, fieldsOf, lookUp } from './fields.js';
import { truthIn, vendorDialect } from './vendor.js';

const OTHER = 'INTERNAL_ERROR';
const LOCKED = 'FEATURE_NOT_ENTITLED';

const TO_AUTOCISO: Record<Code, string> = {
  AUTH_REQUIRED: 'NOT_PERMITTED',
  AUTH_EXPIRED: 'NOT_PERMITTED',
  INSUFFICIENT_CREDIT: 'NOT_PERMITTED',
  SCOPE_INSUFFICIENT: 'SCOPE_FORBIDDEN',
  ENTITLEMENT_LOCKED: 'NOT_PERMITTED',
  READ_ONLY: 'NOT_PERMITTED',
  NOT_PERMITTED: 'NOT_PERMITTED',
  ORG_SUSPENDED: 'ORG_SUSPENDED',
  IDENTITY_MISMATCH: 'NOT_PERMITTED',
  TOOL_NOT_FOUND: 'UNKNOWN_TOOL',
  NOT_FOUND: 'INVALID_ARGUMENTS',
  CONFLICT: 'INVALID_ARGUMENTS',
  IDEMPOTENCY_CONFLICT: 'INVALID_ARGUMENTS',
  IN_PROGRESS: OTHER,
  OUTCOME_UNKNOWN: OTHER,
  REQUEST_TOO_LARGE: 'INVALID_ARGUMENTS',
  INVALID_INPUT: 'INVALID_ARGUMENTS',
  IDEMPOTENCY_REQUIRED: 'INVALID_ARGUMENTS',
  RESULT_TOO_LARGE: 'RESULT_TOO_LARGE',
  TOOL_FAILED: OTHER,
  CONNECTION_EXPIRED: OTHER,
  RATE_LIMITED: 'RATE_LIMITED',
  INTERNAL: OTHER,
  UPSTREAM_UNAVAILABLE: OTHER,
  OVERLOADED: OTHER,
  TIMEOUT: OTHER,
  UPSTREAM_ERROR: OTHER,
};

export const FROM_AUTOCISO: Record<string, Code> = {
  SCOPE_FORBIDDEN: 'SCOPE_INSUFFICIENT',
  NOT_PERMITTED: 'NOT_PERMITTED',
  INVALID_ARGUMENTS: 'INVALID_INPUT',
  [OTHER]: 'INTERNAL',
  ORG_SUSPENDED: 'ORG_SUSPENDED',
  UNKNOWN_TOOL: 'TOOL_NOT_FOUND',
  RATE_LIMITED: 'RATE_LIMITED',
  RESULT_TOO_LARGE: 'RESULT_TOO_LARGE',
};

/** An object with any other member, a `message` above all, is some other server's. */
export const AUTOCISO_FIELDS = ['error', 'scope', 'reason', 'feature', 'detail', 'tool', 'limit', 'retryAfterSeconds'];

export const autociso = vendorDialect('autociso', (report) => ({
  body: write(report.envelope),
  status: httpStatus(report),
}));

/** AutoCISO sends 401, 404 and 429, and everything else in-band. */
function httpStatus({ envelope, stage }: Report): number | undefined {
  const { code, status, retryable, details } = envelope;
  if (stage !== 'request') return code === 'RATE_LIMITED' && retryable && details.level === 'global' ? 429 : undefined;
  if (status === 401) return 401;
  return retryable ? 429 : 404;
}

function write(envelope: Envelope): JsonObject {
  const { code, message, effect, retryable, retryAfterMs, requestId, details } = envelope;
  const mayHaveRun = effect !== 'none' && code !== 'RESULT_TOO_LARGE';
  const error = isCode(code) && !mayHaveRun ? TO_AUTOCISO[code] : OTHER;
  const own = error === OTHER ? undefined : ownFields(envelope);
  const usual = effect === 'none' && (code === 'RATE_LIMITED' ? retryable : !retryable && retryAfterMs === undefined);
  if (own && usual) return { error, ...own };
  const detail = { ...details, code, effect, retryable, retryAfterMs, text: message, requestId };
  if (error === 'RATE_LIMITED') return { error: OTHER, reason: code, detail };
  return { error, ...(own ?? (code === 'INVALID_INPUT' ? {} : { reason: code })), detail };
}

/** The fields of a code whose envelope needs no `detail`. */
function ownFields({ code, details, tool, retryAfterMs }: Envelope): JsonObject | undefined {
  switch (code) {
    case 'SCOPE_INSUFFICIENT':
      return { scope: details.scope };
    case 'ENTITLEMENT_LOCKED':
      return { reason: LOCKED, feature: details.feature };
    case 'NOT_PERMITTED':
      return details.reason === undefined ? undefined : { reason: details.reason };
    case 'ORG_SUSPENDED':
      return {};
    case 'TOOL_NOT_FOUND':
      return { tool };
    case 'RATE_LIMITED':
      return { retryAfterSeconds: retryAfterMs === undefined ? undefined : Math.ceil(retryAfterMs / 1000) };
    case 'RESULT_TOO_LARGE':
      return { limit: details.limit };
    default:
      return undefined;
  }
}

export function decodeAutociso(body: JsonObject, status: number): Decoded | undefined {
  const { error: wireCode, detail, ...fields } = body;
  if (typeof wireCode !== 'string' || !/^[A-Z][A-Z0-9_]*$/.test(wireCode)) return undefined;
  if (!Object.keys(body).every((field) => AUTOCISO_FIELDS.includes(field))) return undefined;
  const implied: AnyCode =
    fields.reason === LOCKED ? 'ENTITLEMENT_LOCKED' : (lookUp(FROM_AUTOCISO, wireCode) ?? wireCode);
  const more = fieldsOf(detail);
  const { code, effect } = truthIn(more, implied);
  const seconds = asAmount(fields.retryAfterSeconds);
  const told = Object.entries({ ...fields, detail: asText(detail) }).flatMap(([field, value]) =>
    typeof value === 'string' || typeof value === 'number' ? `${field}: ${value}` : [],
  );
  const meaning = isCode(code) ? rowOf(code).meaning : code;
  return {
    ...failure(code, asText(more.text) ?? (told.length ? `${meaning} (${told.join(', ')})` : meaning), {
      status,
      // An in-band limit's window can be an hour long, so only an HTTP 429 is retried.
      retryable: asFlag(more.retryable) ?? status === 429,
      retryAfterMs: asAmount(more.retryAfterMs) ?? (seconds === undefined ? undefined : Math.ceil(seconds) * 1000),
      // With no `detail`, an oversize result may be a read's or a write's.
      effect: effect ?? (code === 'RESULT_TOO_LARGE' ? 'unknown' : undefined),
      details: { ...fields, ...more, ...(detail !== undefined && { detail }) },
    }),
    wireCode,
    requestId: asText(more.requestId),
    tool: asText(fields.tool),
  };
}
