import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { Failure } from '../errors/failure.js';
import { skim } from '../protocol/bounded-text.js';
import type { Message } from '../protocol/classify.js';
import { badRequest, eraOf } from '../protocol/era.js';
import { asObject, writeJson } from '../protocol/json.js';
import { lineWriter, readLines } from '../protocol/lines.js';
import type { RequestId } from '../protocol/messages.js';
import type { Outlet } from '../relay/inbound.js';
import type { Session } from '../relay/session.js';
import { Trigger } from '../runtime/trigger.js';
import { takeBatch } from './batch.js';
import { requestTooLarge } from './load.js';
import { readMessages, takeNotice, takeRequest } from './receive.js';
import type { Service } from './service.js';

/** Serves the one client that started this process. Resolves when that client has closed either pipe. */
export async function serveStdio(
  service: Service,
  input: Readable,
  output: Writable,
  token: string | undefined,
): Promise<void> {
  const write = lineWriter(output);
  const authorization = token === undefined ? undefined : `Bearer ${token}`;
  const newOutlet = (): Outlet => ({
    canSetStatus: false,
    lost: new Trigger(),
    send(message) {
      write(writeJson(message));
      return true;
    },
    end: (reply) => reply && write(writeJson(reply.body)),
  });
  const refuse = (failure: Failure, id: RequestId | undefined) =>
    newOutlet().end(service.refuse(failure, { baseUrl: service.config.publicUrl, canSetStatus: false, id }));
  let session: Session | undefined;

  async function take(message: Message | Message[]): Promise<void> {
    const checking = service.authenticator.authenticate(authorization);
    const checked = checking instanceof Promise ? await checking : checking;
    if ('failure' in checked) {
      for (const each of [message].flat()) if (each.type === 'request') refuse(checked.failure, each.id);
      return;
    }
    const { caller } = checked;
    const outlet = newOutlet();
    if (!session || session.gone.fired) session = service.sessions.open(caller.id, {});
    const from = { caller, outlet, session, headers: undefined, baseUrl: service.config.publicUrl };
    if (Array.isArray(message)) {
      const answers = await takeBatch(service, message, from);
      if (answers.length > 0) write(writeJson(answers));
    } else if (message.type === 'request') {
      const era = eraOf(message, undefined);
      if (typeof era !== 'string') return outlet.end(badRequest(message.id, era));
      if (message.method === 'initialize' && session)
        session.capabilities = asObject(message.params?.capabilities) ?? {};
      await takeRequest(service, { request: message, era, ...from });
    } else if (message.type === 'notification' && message.method === 'notifications/initialized') {
      session?.listen(outlet);
      // The servers started before the client came, and any that asked for its roots got none.
      if (session?.capabilities.roots) service.rootsChanged(caller);
    } else takeNotice(service, message, caller, session);
  }

  const limit = () => service.config.maxRequestBytes;
  readLines(input, limit, (line) => {
    if (typeof line !== 'string') return refuse(requestTooLarge(limit()), skim(line).id);
    const message = readMessages(line);
    if ('status' in message) return newOutlet().end(message);
    take(message).catch((err) => service.logger.error({ err }, 'A request could not be answered'));
  });
  await Promise.race([once(input, 'end'), new Promise((broken) => output.on('error', broken))]);
  session?.stopAsking();
}
