import type { ListName } from '../backends/backend.js';
import type { Config } from '../config/types.js';
import type { Call } from '../guards/call.js';
import { type Outcome, refuse } from '../guards/outcome.js';
import { asObject, isObject, type JsonObject } from '../protocol/json.js';
import { META, RPC, type RpcNotification } from '../protocol/messages.js';
import type { RequestChannel } from './channel.js';
import type { Resources } from './resources.js';
import { protocolError } from './upstreams.js';

export const MOST_WATCHED = 1000;
export const tooManyWatched = () =>
  protocolError(RPC.invalidParams, `A client may watch at most ${MOST_WATCHED} resources.`);

const LISTS: readonly ListName[] = ['tools', 'prompts', 'resources'];

interface Listener {
  readonly callerId: string;
  readonly lists: readonly ListName[];
  tell(notification: RpcNotification): void;
  close(): void;
}

/** The open `subscriptions/listen` requests of modern clients. */
export class Listeners {
  readonly #open = new Set<Listener>();

  constructor(private readonly limits: () => Config['sessions']) {}

  get size(): number {
    return this.#open.size;
  }

  /** Acknowledges as much of the request as `capabilities` allow. On success the request stays unanswered. */
  async open(call: Call, channel: RequestChannel, capabilities: JsonObject, resources: Resources): Promise<Outcome> {
    const wanted = call.params.notifications;
    if (!isObject(wanted))
      return protocolError(RPC.invalidParams, 'The request does not say which notifications it wants.');
    const uris = new Set(Array.isArray(wanted.resourceSubscriptions) ? wanted.resourceSubscriptions.map(String) : []);
    if (uris.size > MOST_WATCHED) return tooManyWatched();
    if (this.size >= this.limits().max)
      return refuse('OVERLOADED', 'Too many clients are listening.', { details: { reason: 'sessions' } });

    const { id } = channel.inbound.request;
    const _meta = { [META.subscriptionId]: id };
    const listener: Listener = {
      callerId: call.caller.id,
      lists: LISTS.filter((list) => wanted[`${list}ListChanged`] === true && capabilities[list]),
      tell: ({ method, params }) => {
        if (this.#open.has(listener))
          channel.notify({ method, params: { ...params, _meta: { ...asObject(params?._meta), ..._meta } } });
      },
      close() {
        channel.end({ status: 200, body: { jsonrpc: '2.0', id, result: { resultType: 'complete', _meta } } });
        channel.gone.fire(true);
      },
    };
    const watched: string[] = [];
    const stops: (() => void)[] = [];
    await Promise.all(
      [...(asObject(capabilities.resources)?.subscribe ? uris : [])].map(async (uri) => {
        const stop = await resources.watch(call, uri, listener.tell);
        if (typeof stop !== 'function') return;
        watched.push(uri);
        stops.push(stop);
      }),
    );

    const leave = () => {
      this.#open.delete(listener);
      for (const stop of stops) stop();
    };
    this.#open.add(listener);
    call.abort.on(leave);
    channel.gone.on(leave);
    const notifications = {
      ...Object.fromEntries(listener.lists.map((list) => [`${list}ListChanged`, true])),
      resourceSubscriptions: watched.length === 0 ? undefined : watched,
    };
    listener.tell({ method: 'notifications/subscriptions/acknowledged', params: { notifications } });
    return { type: 'result', result: {} };
  }

  listChanged(list: ListName, callerId?: string): void {
    for (const listener of this.#open) {
      const concerned = listener.lists.includes(list) && (callerId === undefined || callerId === listener.callerId);
      if (concerned) listener.tell({ method: `notifications/${list}/list_changed` });
    }
  }

  close(): void {
    for (const listener of this.#open) listener.close();
  }
}
