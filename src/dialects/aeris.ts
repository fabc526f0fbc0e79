import { type AnyCode, type Code, codeSlug, isCode } from '../errors/codes.js';
import { type Envelope, failure } from '../errors/failure.js';
import { isObject, type JsonObject } from '../protocol/json.js';
import type { Decoded } from './dialect.js';
import { asAmount, asFlag, asText, fieldsOf, lookUp } from './fields.js';
import { detailsWithTruth, invitesRetry, truthIn, vendorDialect } from './vendor.js';

type Row = readonly [wireCode: string, status?: number];

/** A row with no status is a code that Aeris lacks. It allows new ones, so it gets Belay's, with Belay's status. */
const TO_AERIS: Record<Code, Row> = {
  AUTH_REQUIRED: ['AUTH_REQUIRED', 401],
  AUTH_EXPIRED: ['AUTH_EXPIRED', 401],
  INSUFFICIENT_CREDIT: ['INSUFFICIENT_CREDIT', 402],
  SCOPE_INSUFFICIENT: ['SCOPE_INSUFFICIENT', 403],
  ENTITLEMENT_LOCKED: ['ENTITLEMENT_LOCKED', 403],
  READ_ONLY: ['VIEWER_READ_ONLY', 403],
  NOT_PERMITTED: ['NOT_PERMITTED'],
  ORG_SUSPENDED: ['ORG_SUSPENDED'],
  IDENTITY_MISMATCH: ['IDENTITY_MISMATCH'],
  TOOL_NOT_FOUND: ['NOT_FOUND', 404],
  NOT_FOUND: ['NOT_FOUND', 404],
  CONFLICT: ['CONFLICT', 409],
  IDEMPOTENCY_CONFLICT: ['IDEMPOTENCY_CONFLICT', 409],
  IN_PROGRESS: ['IN_PROGRESS'],
  OUTCOME_UNKNOWN: ['OUTCOME_UNKNOWN'],
  REQUEST_TOO_LARGE: ['REQUEST_TOO_LARGE'],
  INVALID_INPUT: ['INVALID_INPUT', 422],
  IDEMPOTENCY_REQUIRED: ['IDEMPOTENCY_REQUIRED', 422],
  RESULT_TOO_LARGE: ['RESULT_TOO_LARGE'],
  TOOL_FAILED: ['TOOL_FAILED'],
  CONNECTION_EXPIRED: ['CONNECTION_EXPIRED', 424],
  RATE_LIMITED: ['RATE_LIMITED', 429],
  INTERNAL: ['INTERNAL', 500],
  UPSTREAM_UNAVAILABLE: ['UPSTREAM_UNAVAILABLE', 502],
  OVERLOADED: ['OVERLOADED'],
  TIMEOUT: ['TIMEOUT', 504],
  UPSTREAM_ERROR: ['UPSTREAM_ERROR'],
};

/** Every other code of Aeris's is spelled as Belay's. */
export const FROM_AERIS: Record<string, Code> = { VIEWER_READ_ONLY: 'READ_ONLY' };

const belayCode = (wireCode: string): AnyCode => lookUp(FROM_AERIS, wireCode) ?? wireCode;

function spell({ code, status, retryable, effect }: Envelope): Required<Row> {
  const [wireCode, wireStatus = status]: Row = isCode(code) ? TO_AERIS[code] : [code];
  if (retryable || !invitesRetry(wireStatus)) return [wireCode, wireStatus];
  return effect === 'unknown' ? ['OUTCOME_UNKNOWN', 409] : ['TOOL_FAILED', 422];
}

/** The link for the code that is sent. With no HTTP server it is a heading of the reference, which has Belay's codes. */
function pageOf(wireCode: string, docsUrl: string): string {
  const code = belayCode(wireCode);
  if (!isCode(code)) return docsUrl;
  return docsUrl.includes('#')
    ? docsUrl.replace(/#.*/, `#${code.toLowerCase()}`)
    : docsUrl.slice(0, docsUrl.lastIndexOf('/') + 1) + codeSlug(wireCode);
}

export const aeris = vendorDialect('aeris', ({ envelope }) => {
  const [code, status] = spell(envelope);
  const { message, docsUrl } = envelope;
  return {
    status,
    body: {
      ok: false,
      request_id: envelope.requestId,
      tool: envelope.tool ?? null,
      error: message,
      error_envelope: {
        code,
        message,
        docs_url: pageOf(code, docsUrl),
        retryable: envelope.retryable,
        retry_after_ms: envelope.retryAfterMs ?? null,
        details: detailsWithTruth(envelope, belayCode(code)),
      },
    },
  };
});

export function decodeAeris(body: JsonObject, status: number): Decoded | undefined {
  const envelope = body.error_envelope;
  if (!isObject(envelope) || typeof envelope.code !== 'string') return undefined;
  const details = fieldsOf(envelope.details);
  const { code, effect } = truthIn(details, belayCode(envelope.code));
  return {
    ...failure(code, asText(envelope.message) ?? asText(body.error), {
      status,
      retryable: asFlag(envelope.retryable),
      retryAfterMs: asAmount(envelope.retry_after_ms),
      effect,
      details,
    }),
    wireCode: envelope.code,
    requestId: asText(body.request_id),
    tool: asText(body.tool),
    docsUrl: asText(envelope.docs_url),
  };
}
