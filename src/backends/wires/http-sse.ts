import { writeJson } from '../../protocol/json.js';
import { eventStream } from './event-stream.js';
import type { HttpEndpoint } from './http-endpoint.js';
import { httpLoss } from './http-loss.js';
import type { Reply, Wire, WireEvents } from './wire.js';

/** The HTTP+SSE transport of MCP 2024-11-05: one stream brings every answer, and names where requests go. */
export function httpSseWire(endpoint: HttpEndpoint, events: WireEvents): Wire {
  const { server } = events;
  let hangUp = () => {};
  const target = new Promise<URL | Reply>((resolve) => {
    let named = false;
    const stream = eventStream(events, {}, undefined, ({ event, data }) => {
      if (event !== 'endpoint') return;
      const url = URL.parse(data, endpoint.url.href);
      named = true;
      // Credentials go with every request, so they must stay with the server that they are for.
      if (url?.origin === endpoint.url.origin) resolve(url);
      else events.closed('named an endpoint on another origin');
    });
    hangUp = endpoint.request({
      method: 'GET',
      headers: { accept: 'text/event-stream' },
      limit: events.limit(),
      opened: (_, isStream) => (isStream ? stream : undefined),
      ended: (end) => (named ? events.closed('closed its stream') : resolve(httpLoss(server, end, false))),
    });
  });

  return {
    async send(message, pending) {
      const url = await target;
      if (!(url instanceof URL)) return pending && events.settle(pending, url);
      await new Promise<void>((resolve) => {
        const hangUp = endpoint.request({
          url,
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: writeJson(message),
          limit: events.limit(),
          ended(end) {
            resolve();
            if (!pending || ('status' in end && end.status < 300)) return;
            const reply = httpLoss(server, end, true);
            if ('failure' in reply && reply.sessionLost) events.spent();
            events.settle(pending, reply);
          },
        });
        if (pending) pending.hangUp = hangUp;
      });
    },
    close: async () => hangUp(),
  };
}
