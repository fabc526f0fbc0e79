import { decodeFailure, isSessionLoss } from '../../dialects/decode.js';
import { failure } from '../../errors/failure.js';
import { TransportError } from '../../errors/remote-errors.js';
import { classify } from '../../protocol/classify.js';
import { header } from '../../protocol/headers.js';
import { parseJson } from '../../protocol/json.js';
import type { HttpEnd } from './http-exchange.js';
import { type Reply, unanswered, unreached } from './wire.js';

const EXCERPT_LENGTH = 200;

/** What an HTTP exchange that ended without a proper answer says about its request. */
export function httpLoss(server: string, end: HttpEnd, hadSession: boolean): Reply {
  if ('error' in end) {
    const cause = end.error.code ?? end.error.name;
    const fault = end.sent
      ? unanswered(server, `broke the connection (${cause})`)
      : unreached(server, `cannot be reached (${cause})`);
    return { failure: fault, breakage: fault };
  }
  const { status } = end;
  if (end.body === undefined) return { failure: unanswered(server, 'ended its stream without an answer') };

  const body = typeof end.body === 'string' ? end.body : end.body.head;
  const headers = Object.fromEntries(Object.keys(end.headers).map((name) => [name, header(end.headers, name) ?? '']));
  const response = { status, headers, body };
  const details = { server, status };
  if (status === 401 || status === 403) {
    return {
      failure: failure('CONNECTION_EXPIRED', `The server ${server} refused Belay's credential with HTTP ${status}.`, {
        details,
      }),
    };
  }
  if (status === 429) {
    const options = { retryAfterMs: decodeFailure(response)?.retryAfterMs, details: { level: 'upstream' } };
    return { failure: failure('RATE_LIMITED', `The server ${server} is limiting calls.`, options) };
  }
  if (status === 413)
    return { failure: failure('REQUEST_TOO_LARGE', `The request is too large for the server ${server}.`, { details }) };
  if (hadSession && isSessionLoss(response))
    return { failure: unreached(server, 'has lost its session', details), sessionLost: true };

  const excerpt = body.slice(0, EXCERPT_LENGTH);
  const unread = unanswered(server, `sent HTTP ${status} with no MCP answer`, { status, excerpt });
  // A proxy may have made this 404 after the tool ran, so the session is repaired but a write is not sent again.
  if (hadSession && status === 404) return { failure: unread, sessionLost: true };

  const answer = rpcErrorIn(body);
  if (answer) return { answer, bytes: end.bytes };
  if (status >= 502) return { failure: unread, breakage: unread };
  const decoded = status >= 400 && status < 500 && status !== 404 ? decodeFailure(response) : undefined;
  if (!decoded || decoded instanceof TransportError) return { failure: unread };
  const { code, message, retryable, retryAfterMs } = decoded;
  return {
    failure: failure(code, message, { retryable, retryAfterMs, effect: 'unknown', details: { ...details, excerpt } }),
  };
}

/** A server that refuses a request outright often leaves the id out of its error. */
function rpcErrorIn(body: string) {
  try {
    const message = classify(parseJson(body));
    return message?.type === 'response' && 'error' in message.answer ? message.answer : undefined;
  } catch {
    return undefined;
  }
}
