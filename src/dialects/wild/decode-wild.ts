import { failure } from '../../errors/failure.js';
import { isObject } from '../../protocol/json.js';
import type { RpcError } from '../../protocol/messages.js';
import type { Decoded } from '../dialect.js';
import { fieldsOf, lookUp } from '../fields.js';
import { type Reply, textsOf } from '../reply.js';
import { classify, sentences, withoutNames } from './classify.js';
import { SESSION_GONE } from './phrases.js';
import { BOUNDS, DOOR_RPC_CODES, DOOR_STATUSES, PATTERNS } from './rules.js';
import { Signals } from './signals.js';
import { parseTime } from './wait.js';

/** The failure of a server that has never heard of Belay. `retryable` says only that the condition may clear. */
export function decodeWild(reply: Reply): Decoded {
  const { status, headers, result, error } = reply;
  const signals = headerSignals(reply);
  const challenge = headers['www-authenticate'] ?? String(fieldsOf(result?._meta)['mcp/www_authenticate'] ?? '');
  if (result) signals.read([result.structuredContent, result._meta, textsOf(result)]);
  else signals.read(error ?? reply.json ?? pageText(reply.text));
  const message = summary(reply, signals);
  const wireCode = signals.names[0] ?? (error && String(error.code));

  if (challenge.includes('insufficient_scope')) signals.names.unshift('insufficient_scope');
  else if (challenge && result) signals.status = 401;
  if (challenge.includes('invalid_token')) signals.names.push('invalid_token');
  if (challenge.includes('expired')) signals.names.push('token_expired');
  if (status === 403 && headers['x-ratelimit-remaining'] === '0') signals.names.push('rate_limited');
  if (status >= 300 && status < 400 && PATTERNS.signIn.test(headers.location ?? '')) signals.status = 401;

  const notMcp = status < 400 && !result && !error && !isObject(reply.json) && signals.status !== 401;
  const { code, transient, retryAfterMs } = notMcp
    ? // A stream that ended early may be whole next time. A web page or a redirect will not.
      { code: 'UPSTREAM_UNAVAILABLE', transient: reply.cut, retryAfterMs: undefined }
    : classify(signals, status);
  const scope = code === 'SCOPE_INSUFFICIENT' ? PATTERNS.challengeScope.exec(challenge)?.[1] : undefined;
  return {
    ...failure(code, message, {
      status,
      retryable: transient,
      retryAfterMs,
      effect: turnedAway(reply) && code !== 'INTERNAL' && code !== 'RESULT_TOO_LARGE' ? 'none' : 'unknown',
      details: { ...(scope && { scope }), ...(error && { rpcCode: error.code }), ...(status >= 300 && { status }) },
    }),
    wireCode,
    requestId: signals.requestId,
  };
}

/** Moments are measured from the server's own `Date`, since its clock and ours may differ. */
export function headerSignals({ headers, now }: Reply): Signals {
  const signals = new Signals(parseTime(headers.date ?? '') ?? now);
  signals.readHeaders(headers);
  return signals;
}

/** A tool's own "session not found" comes with HTTP 200, and must not make a client send a write again. */
export function namesLostSession(status: number, error: RpcError | undefined): boolean {
  if (!error || ![400, 404, 410, 503].includes(status)) return false;
  const opening = sentences(withoutNames(error.message.slice(0, BOUNDS.head)))[0] ?? '';
  // A 503 that says that the session ended may have cut a running call short.
  return SESSION_GONE.test(opening) && !(status === 503 && PATTERNS.ended.test(opening));
}

function turnedAway({ status, result, error }: Reply): boolean {
  if (result) return false;
  if (DOOR_STATUSES.includes(status) || namesLostSession(status, error)) return true;
  return status < 500 && error !== undefined && lookUp(DOOR_RPC_CODES, error.code) !== undefined;
}

/** Of a web page only the title counts, where it has one: the rest is boilerplate that mentions everything. */
function pageText(text: string): string {
  if (!text.trimStart().startsWith('<')) return text;
  const page = text.slice(0, BOUNDS.json);
  return PATTERNS.title.exec(page)?.[1] ?? page.replace(PATTERNS.markup, ' ');
}

function summary({ status, result, error, cut }: Reply, signals: Signals): string | undefined {
  if (cut) return 'The response ended before its answer.';
  const own = error?.message ?? (result && textsOf(result).join('\n'));
  const said = (own || (signals.texts[0] ?? signals.names[0]))?.slice(0, BOUNDS.message);
  if (result || error) return said;
  const lead = status < 400 ? `HTTP ${status}, which is not an MCP answer` : `HTTP ${status}`;
  return said ? `${lead}: ${said}` : lead;
}
