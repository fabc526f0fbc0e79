import type { Failure } from '../errors/failure.js';
import { CANCELLED } from '../guards/interrupted.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import type { RpcNotification } from '../protocol/messages.js';
import { systemClock } from '../runtime/clock.js';
import { Trigger } from '../runtime/trigger.js';
import { backoff, within } from '../runtime/waiting.js';
import type { Watcher } from './backend.js';
import type { Connection } from './connection.js';
import { ownParams } from './outgoing.js';
import type { Reply } from './wires/wire.js';

const ACKNOWLEDGEMENT_MS = 2000;

/** Keeps a modern `subscriptions/listen` open until `stop`. `resumed` hears that changes may have been missed. */
async function listen(
  connection: Connection,
  notifications: JsonObject,
  stop: Trigger<Failure>,
  resumed?: () => void,
): Promise<Reply | undefined> {
  const begun = new Promise<Reply | undefined>((resolve) => {
    let failures = 0;
    let opened = 0;
    let attempt = new Trigger<Failure>();
    stop.on((reason) => attempt.fire(reason));
    const acknowledged = () => {
      failures = 0;
      if (opened++ > 0) resumed?.();
      resolve(undefined);
    };
    const open = async () => {
      if (stop.fired || connection.ended.fired) return;
      attempt = new Trigger();
      const reply = await connection.request('subscriptions/listen', ownParams('modern', { notifications }), {
        stop: attempt,
        acknowledged,
      });
      resolve(reply);
      if (opened > 0 || 'failure' in reply) connection.clock.after(backoff(failures++, 500, 30_000), open);
    };
    void open();
  });
  return within(systemClock, ACKNOWLEDGEMENT_MS, begun);
}

/** A modern server tells of changed lists only when asked. */
export async function listenForLists(
  connection: Connection,
  capabilities: JsonObject,
  resumed: () => void,
): Promise<void> {
  const changing = ['tools', 'prompts', 'resources'].filter((list) => asObject(capabilities[list])?.listChanged);
  if (connection.era === 'legacy' || changing.length === 0) return;
  await listen(
    connection,
    Object.fromEntries(changing.map((list) => [`${list}ListChanged`, true])),
    connection.ended,
    resumed,
  );
}

interface Subscription {
  readonly watchers: Set<Watcher>;
  readonly stop: Trigger<Failure>;
  begun: Promise<Reply | undefined>;
}

/** One upstream subscription for each resource that anyone watches, made again on each new connection. */
export class Subscriptions {
  readonly #byUri = new Map<string, Subscription>();
  #connection: Connection | undefined;

  get size(): number {
    return this.#byUri.size;
  }

  connected(connection: Connection): void {
    this.#connection = connection;
    for (const [uri, subscription] of this.#byUri)
      subscription.begun = this.#subscribe(connection, uri, subscription.stop);
  }

  add(
    connection: Connection,
    uri: string,
    watcher: Watcher,
  ): { begun: Promise<Reply | undefined>; remove: () => void } {
    const stop = new Trigger<Failure>();
    const subscription = this.#byUri.get(uri) ?? {
      watchers: new Set(),
      stop,
      begun: this.#subscribe(connection, uri, stop),
    };
    this.#byUri.set(uri, subscription);
    subscription.watchers.add(watcher);
    const remove = () => {
      if (!subscription.watchers.delete(watcher) || subscription.watchers.size > 0) return;
      this.#byUri.delete(uri);
      subscription.stop.fire(CANCELLED);
      if (this.#connection?.era === 'legacy') void this.#connection.request('resources/unsubscribe', { uri });
    };
    return { begun: subscription.begun, remove };
  }

  /** An update may name something below the resource that was subscribed to. */
  updated(update: RpcNotification): void {
    const uri = `${update.params?.uri}`;
    const watched = new Set([uri]);
    for (const { index } of uri.matchAll(/[/#?]/g)) watched.add(uri.slice(0, index)).add(uri.slice(0, index + 1));
    const watchers = new Set([...watched].flatMap((name) => [...(this.#byUri.get(name)?.watchers ?? [])]));
    for (const watcher of watchers) watcher(update);
  }

  #subscribe(connection: Connection, uri: string, stop: Trigger<Failure>): Promise<Reply | undefined> {
    if (connection.era === 'modern') return listen(connection, { resourceSubscriptions: [uri] }, stop);
    return connection.request('resources/subscribe', { uri }, { stop });
  }
}
