import type { Caller } from '../auth/caller.js';
import { classify, idKey, isRequestId, type Message } from '../protocol/classify.js';
import { badRequest } from '../protocol/era.js';
import { asObject, parseJson } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import type { Inbound, Reply } from '../relay/inbound.js';
import type { Session } from '../relay/session.js';
import type { Service } from './service.js';

const DEEPEST = 128;
const LARGEST_BATCH = 100;

export const invalid = (message: string, id?: unknown, status?: number): Reply =>
  badRequest(isRequestId(id) ? id : undefined, { code: RPC.invalidRequest, message }, status);

export const unparsable = (message: string): Reply => badRequest(undefined, { code: RPC.parseError, message });

/** The message or the batch in a body or a line, or the refusal of it. */
export function readMessages(text: string): Message | Message[] | Reply {
  let value: unknown;
  try {
    value = parseJson(text, DEEPEST);
  } catch (error) {
    return error instanceof RangeError ? invalid(error.message) : unparsable('The request is not valid JSON.');
  }
  if (!Array.isArray(value))
    return classify(value) ?? invalid('The request is not a JSON-RPC message.', asObject(value)?.id);
  if (value.length === 0 || value.length > LARGEST_BATCH)
    return invalid(`A batch must hold from 1 to ${LARGEST_BATCH} messages.`);
  const messages = value.flatMap((item) => classify(item) ?? []);
  return messages.length === value.length
    ? messages
    : invalid('The batch holds something that is not a JSON-RPC message.');
}

/** Takes a message that gets no answer. Without a session nothing shows whose request it concerns. */
export function takeNotice(
  service: Service,
  message: Exclude<Message, { type: 'request' }>,
  caller: Caller,
  session: Session | undefined,
): void {
  if (message.type === 'response') session?.answered(message.id, message.answer);
  else if (message.method === 'notifications/roots/list_changed') service.rootsChanged(caller);
  else if (message.method === 'notifications/cancelled') {
    const id = message.params?.requestId;
    if (isRequestId(id)) session?.running.get(idKey(id))?.cancel();
  }
}

/** Serves a request, if there is room for it. */
export async function takeRequest(service: Service, inbound: Inbound): Promise<void> {
  const refused = service.load.enter();
  if (refused) {
    const { outlet, baseUrl, era, request } = inbound;
    return outlet.end(service.refuse(refused, { baseUrl, era, id: request.id, canSetStatus: outlet.canSetStatus }));
  }
  try {
    await service.serve(inbound);
  } finally {
    service.load.leave();
  }
}
