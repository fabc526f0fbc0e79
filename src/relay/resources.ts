import type { Watcher } from '../backends/backend.js';
import type { Call } from '../guards/call.js';
import type { Failed, Outcome } from '../guards/outcome.js';
import type { Listing } from './lists.js';
import { firstToAnswer, notOffered, offering, type Relayed } from './upstreams.js';

const MOST_REMEMBERED = 50_000;
const LONGEST_REMEMBERED = 1024;

/** Finds the server that has a resource. URIs are never rewritten, since results and prompts refer to them. */
export class Resources {
  readonly #owners = new Map<unknown, Relayed>();
  readonly listing = this.#listing('resources', 'uri');
  readonly templateListing = this.#listing('resourceTemplates', 'uriTemplate');

  constructor(private readonly servers: readonly Relayed[]) {}

  /** Asks the server that last had the resource, and failing that the others. */
  async send(call: Call, uri: unknown): Promise<Outcome> {
    const known = this.#owners.get(uri);
    const first = await known?.backend.run(call);
    if (first && first.type !== 'failure') return first;
    const others = offering(this.servers, 'resources').filter((server) => server !== known);
    const { server, outcome } = await firstToAnswer(others, call, ({ backend }, call) => backend.run(call));
    if (server) this.#remember(uri, server);
    return server ? outcome : (first ?? outcome);
  }

  /** Watches on the resource's server or, if that is not known, on each that lets it. Gives what ends the watch. */
  async watch(call: Call, uri: string, watcher: Watcher): Promise<Failed | (() => void)> {
    const known = this.#owners.get(uri);
    const servers = known ? [known] : offering(this.servers, 'resources');
    const watches = await Promise.all(servers.map(({ backend }) => backend.watch?.(call, uri, watcher)));
    const stops = watches.filter((watch) => typeof watch === 'function');
    if (stops.length === 0) return watches[0] ?? notOffered(call.method);
    return () => {
      for (const stop of stops) stop();
    };
  }

  #listing(member: string, identifier: string): Listing {
    return {
      member,
      present: (item, server) => {
        if (!this.#owners.has(item[identifier])) this.#remember(item[identifier], server);
        return item;
      },
    };
  }

  #remember(uri: unknown, server: Relayed): void {
    if (this.servers.length === 1 || typeof uri !== 'string' || uri.length > LONGEST_REMEMBERED) return;
    if (this.#owners.size >= MOST_REMEMBERED) this.#owners.clear();
    this.#owners.set(uri, server);
  }
}
