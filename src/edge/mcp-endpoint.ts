import type { Caller } from '../auth/caller.js';
import type { Failure } from '../errors/failure.js';
import { badRequest, eraOf } from '../protocol/era.js';
import { type Headers, header } from '../protocol/headers.js';
import { asObject } from '../protocol/json.js';
import { type RequestId, RPC } from '../protocol/messages.js';
import type { Session } from '../relay/session.js';
import { takeBatch } from './batch.js';
import type { HttpOutlet } from './http-outlet.js';
import type { HttpRequest, HttpResponse } from './http-types.js';
import { NO_ROOM_FOR_BODY, NO_ROOM_FOR_SESSION, requestTooLarge } from './load.js';
import { invalid, readMessages, takeRequest, unparsable } from './receive.js';
import type { Service } from './service.js';

/** Reserved for a body that does not state its length. */
const GUESSED_BYTES = 2 ** 18;
const ACCEPTED = { status: 202, headers: {}, body: '' };

/** One authenticated HTTP request. */
interface Visit {
  readonly service: Service;
  readonly response: HttpResponse;
  readonly outlet: HttpOutlet;
  readonly headers: Headers;
  readonly caller: Caller;
  readonly baseUrl: string;
}

/** Streamable HTTP, for both eras. */
export async function serveMcp(
  service: Service,
  request: HttpRequest,
  response: HttpResponse,
  outlet: HttpOutlet,
  baseUrl: string,
): Promise<void> {
  const { headers, method } = request;
  const refuse = (failure: Failure) => outlet.end(service.refuse(failure, { baseUrl, canSetStatus: true }));
  const checking = service.authenticator.authenticate(header(headers, 'authorization'));
  const checked = checking instanceof Promise ? await checking : checking;
  if ('failure' in checked) return refuse(checked.failure);

  const visit = { service, response, outlet, headers, baseUrl, caller: checked.caller };
  if (method !== 'POST') return sessionRequest(visit, method);
  if (
    !/^application\/json\s*(;|$)/i.test(header(headers, 'content-type') ?? '') ||
    (headers['content-encoding'] ?? 'identity') !== 'identity'
  ) {
    return outlet.end(invalid('The body must be sent as application/json, and not compressed.', undefined, 415));
  }
  const limit = service.config.maxRequestBytes;
  const bytes = Number(headers['content-length']) || Math.min(GUESSED_BYTES, limit);
  if (bytes > limit) return refuse(requestTooLarge(limit));
  if (!service.load.reserve(bytes)) return refuse(NO_ROOM_FOR_BODY);
  try {
    let text: string | undefined;
    try {
      text = await request.text(limit);
    } catch (error) {
      return outlet.end(
        error instanceof RangeError ? invalid(error.message) : unparsable('The body is not whole, or is not UTF-8.'),
      );
    }
    await (text === undefined ? refuse(requestTooLarge(limit)) : post(visit, text));
  } finally {
    service.load.release(bytes);
  }
}

function post(visit: Visit, text: string): Promise<void> | void {
  const { service, response, outlet, headers, caller, baseUrl } = visit;
  const message = readMessages(text);
  if ('status' in message) return outlet.end(message);

  if (Array.isArray(message) || message.type !== 'request') {
    const session = sessionOf(visit);
    if (session === null) return;
    return takeBatch(service, [message].flat(), { caller, outlet, session, headers, baseUrl }).then((answers) => {
      if (answers.length > 0) outlet.answer(200, answers);
      else if (outlet.canSetStatus) response.reply(ACCEPTED);
      else outlet.end();
    });
  }

  const era = eraOf(message, headers);
  if (typeof era !== 'string') return outlet.end(badRequest(message.id, era));
  let session: Session | undefined | null;
  if (era === 'modern') outlet.standing = message.method === 'subscriptions/listen';
  else if (message.method !== 'initialize') session = sessionOf(visit, message.id);
  else {
    session = service.sessions.open(caller.id, asObject(message.params?.capabilities) ?? {});
    if (!session)
      return outlet.end(service.refuse(NO_ROOM_FOR_SESSION, { baseUrl, canSetStatus: true, id: message.id }));
    response.header('mcp-session-id', session.id);
  }
  if (session !== null)
    return takeRequest(service, { request: message, era, caller, outlet, session, headers, baseUrl });
}

/** GET opens a session's stream, and DELETE ends the session. */
function sessionRequest(visit: Visit, method: string): void {
  const { service, response, outlet } = visit;
  const session = method === 'GET' || method === 'DELETE' ? sessionOf(visit) : undefined;
  if (session === null) return;
  if (!session)
    outlet.end({ ...invalid('Without a session, only POST is allowed.', undefined, 405), headers: { allow: 'POST' } });
  else if (method === 'DELETE') {
    service.sessions.end(session);
    response.reply({ ...ACCEPTED, status: 200 });
  } else {
    outlet.standing = true;
    outlet.open();
    session.listen(outlet);
  }
}

/** Undefined if the request names no session. Null, after answering it, if it names one that is not there. */
function sessionOf({ service, headers, caller, outlet }: Visit, id?: RequestId): Session | undefined | null {
  const named = header(headers, 'mcp-session-id');
  if (named === undefined) return undefined;
  const session = service.sessions.find(named, caller.id);
  if (!session) outlet.end(badRequest(id, { code: RPC.sessionNotFound, message: 'Session not found' }, 404));
  return session ?? null;
}
