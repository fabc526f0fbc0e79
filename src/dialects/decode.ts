import type { Failure } from '../errors/failure.js';
import { withoutCallerAuth } from '../errors/normalise.js';
import {
  AuthError,
  PermissionError,
  RateLimitError,
  type RemoteError,
  ScopeError,
  ToolError,
  TransportError,
} from '../errors/remote-errors.js';
import { isObject, type JsonObject } from '../protocol/json.js';
import { type Answer, META } from '../protocol/messages.js';
import { systemClock } from '../runtime/clock.js';
import { decodeAeris } from './aeris.js';
import { decodeAutociso, FROM_AUTOCISO } from './autociso.js';
import { decodeBelay } from './belay.js';
import type { Decoded } from './dialect.js';
import { asEffect, asText, fieldsOf, lookUp, tryJson } from './fields.js';
import { type HttpAnswer, type Reply, readReply, textsOf } from './reply.js';
import { decodeRevspire } from './revspire.js';
import { decodeWild, headerSignals, namesLostSession } from './wild/decode-wild.js';

export type { HttpAnswer };

/** Every other code is a `ToolError`. */
export const ERROR_CLASSES: Record<string, typeof ToolError> = {
  AUTH_REQUIRED: AuthError,
  AUTH_EXPIRED: AuthError,
  SCOPE_INSUFFICIENT: ScopeError,
  READ_ONLY: PermissionError,
  NOT_PERMITTED: PermissionError,
  ORG_SUSPENDED: PermissionError,
  IDENTITY_MISMATCH: PermissionError,
  RATE_LIMITED: RateLimitError,
};

/** The failure in an answer of any server, or undefined for a success. Its `cause` is the answer's own result or error. */
export function decodeFailure(answer: HttpAnswer): RemoteError | undefined {
  const reply = readReply(answer);
  if (!failed(reply)) return undefined;
  const known = decodeEnvelope(reply) ?? decodeVendor(reply);
  const decoded = known ?? decodeWild(reply);
  const Class = !known && fromProxy(reply, decoded) ? TransportError : classOf(decoded);
  return new Class(decoded.code, decoded.message, {
    ...decoded,
    retryAfterMs: decoded.retryAfterMs ?? headerSignals(reply).waitMs,
    cause: reply.result ?? reply.error ?? reply.json,
  });
}

/** The failure in an upstream's answer to `tools/call`, as the gateway passes it on. */
export function decodeAnswer(answer: Answer, now?: number): Failure | undefined {
  if ('result' in answer && answer.result.isError !== true) return undefined;
  const reply: Reply = {
    status: 200,
    headers: {},
    now: now ?? systemClock.now(),
    text: '',
    cut: false,
    ...('error' in answer ? { error: { ...answer.error, message: asText(answer.error.message) ?? '' } } : answer),
  };
  const { code, message, status, retryable, retryAfterMs, effect, details } =
    decodeEnvelope(reply) ?? withStatedEffect(decodeVendor(reply)) ?? decodeWild(reply);
  return withoutCallerAuth({ code, message, status, retryable, retryAfterMs, effect, details });
}

/** Whether a JSON-RPC error names the session as gone, which proves that the request reached no tool. */
export const isSessionLoss = (answer: HttpAnswer): boolean => namesLostSession(answer.status, readReply(answer).error);

/** A result is a failure only if it says so itself: its text may be a log full of other people's errors. */
function failed({ status, result, error, json, text, cut }: Reply): boolean {
  if (status >= 300 || error || cut) return true;
  if (result) return result.isError === true;
  if (json === undefined) return text !== '' && status !== 202;
  const body = fieldsOf(json);
  return (
    (body.error !== undefined && body.error !== null && body.error !== false) ||
    body.ok === false ||
    body.success === false
  );
}

function decodeEnvelope({ result, error }: Reply): Decoded | undefined {
  return decodeBelay(fieldsOf(result?._meta ?? error?.data)[META.error]) ?? decodeBelay(error?.data);
}

function decodeVendor(reply: Reply): Decoded | undefined {
  const { status, result, error, json } = reply;
  const body = result ? (tryJson(textsOf(result)[0] ?? '') ?? result.structuredContent) : (error?.data ?? json);
  if (!isObject(body)) return undefined;
  return decodeAeris(body, status) ?? decodeRevspire(body) ?? decodeIfAutociso(body, reply);
}

/** `{ "error": "CODE" }` is common, so it is AutoCISO's only with AutoCISO's statuses, and a code that no rule knows better. */
function decodeIfAutociso(body: JsonObject, reply: Reply): Decoded | undefined {
  const decoded = decodeAutociso(body, reply.status);
  if (!decoded || asEffect(decoded.details.effect)) return decoded;
  if (![200, 404, 429].includes(reply.status)) return undefined;
  if (lookUp(FROM_AUTOCISO, decoded.wireCode ?? '')) return decoded;
  return decodeWild(reply).code === 'TOOL_FAILED' ? decoded : undefined;
}

/** A tool may have done half its work before it failed in a vendor's shape, so a code alone frees no key. */
const withStatedEffect = (decoded: Decoded | undefined): Decoded | undefined =>
  decoded && { ...decoded, effect: asEffect(decoded.details.effect) ?? 'unknown' };

/** An MCP server answers in JSON-RPC or a dialect, so anything else that no rule explains better is the way there. */
function fromProxy({ status, result, error }: Reply, { code }: Decoded): boolean {
  if (result || error) return false;
  if (status === 403) return code === 'NOT_PERMITTED';
  return status >= 500 || status === 408 || (status < 400 && code === 'UPSTREAM_UNAVAILABLE');
}

/** A rate limit that must not be retried, as AutoCISO's in-band one, is the tool's own answer. */
const classOf = ({ code, retryable }: Decoded): typeof ToolError =>
  code === 'RATE_LIMITED' && !retryable ? ToolError : (lookUp(ERROR_CLASSES, code) ?? ToolError);
