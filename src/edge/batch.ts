import type { Message } from '../protocol/classify.js';
import { badRequest, eraOf } from '../protocol/era.js';
import type { JsonObject } from '../protocol/json.js';
import type { Inbound, Outlet } from '../relay/inbound.js';
import { invalid, takeNotice, takeRequest } from './receive.js';
import type { Service } from './service.js';

/** Runs the batch of a 2025-03-26 client, each request under its own guards, and gives the answers. */
export async function takeBatch(
  service: Service,
  messages: Message[],
  from: Omit<Inbound, 'request' | 'era'>,
): Promise<JsonObject[]> {
  const answers: JsonObject[] = [];
  const outlet: Outlet = {
    canSetStatus: false,
    lost: from.outlet.lost,
    send: (message) => from.outlet.send(message),
    end: (reply) => reply && answers.push(reply.body),
  };
  await Promise.all(
    messages.map((message) => {
      if (message.type !== 'request') return takeNotice(service, message, from.caller, from.session);
      const era = eraOf(message, from.headers);
      if (typeof era !== 'string') return outlet.end(badRequest(message.id, era));
      if (era === 'modern' || message.method === 'initialize')
        return outlet.end(invalid('This request cannot be part of a batch.', message.id));
      return takeRequest(service, { ...from, request: message, era, outlet });
    }),
  );
  return answers;
}
