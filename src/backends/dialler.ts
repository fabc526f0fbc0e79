import type { Transport } from '../config/types.js';
import type { Failure } from '../errors/failure.js';
import type { Era } from '../protocol/messages.js';
import type { Trigger } from '../runtime/trigger.js';
import type { Profile } from './backend.js';
import { Connection, type ConnectionSettings } from './connection.js';
import { handshake } from './handshake.js';
import { inProcessWire, type SdkServerFactory } from './wires/in-process.js';
import type { OpenWire } from './wires/wire.js';

export type Dialled = { readonly connection: Connection; readonly profile: Profile } | { readonly failure: Failure };

interface Way {
  readonly open: OpenWire;
  readonly era?: Era;
}

/** Opens connections to one server, and remembers the transport and era that worked. */
export class Dialler {
  #worked: Way | undefined;

  private constructor(
    /** In order of preference. */
    private readonly ways: readonly Way[],
    /** Whether an attempt is cheap enough to make for any call, whatever the backoff. */
    readonly eager: boolean,
    readonly close: () => Promise<void> = async () => {},
  ) {}

  /** Loads only the transport that is used. */
  static async for(source: Transport | SdkServerFactory): Promise<Dialler> {
    if (typeof source === 'function') return new Dialler([{ open: inProcessWire(source), era: 'legacy' }], false);
    if (source.type === 'stdio')
      return new Dialler([{ open: (await import('./wires/stdio.js')).stdioWire(source) }], false);
    const [{ HttpEndpoint }, { StreamableHttpWire }, { httpSseWire }] = await Promise.all([
      import('./wires/http-endpoint.js'),
      import('./wires/streamable-http.js'),
      import('./wires/http-sse.js'),
    ]);
    const endpoint = new HttpEndpoint(source.url, source.headers);
    const streamable: Way = { open: (events) => new StreamableHttpWire(endpoint, events) };
    const sse: Way = { open: (events) => httpSseWire(endpoint, events), era: 'legacy' };
    return new Dialler(source.type === 'sse' ? [sse, streamable] : [streamable, sse], true, () => endpoint.close());
  }

  /** `stop` gives the attempt up. */
  async dial(settings: ConnectionSettings, stop: Trigger<Failure>): Promise<Dialled> {
    let first: Dialled | undefined;
    // A server may have been replaced by one of another era since it last worked.
    for (const way of this.#worked ? [this.#worked, ...this.ways] : this.ways) {
      const dialled = await this.#try(way, settings, stop);
      if (!('failure' in dialled)) return dialled;
      first ??= dialled;
      const { status } = dialled.failure.details;
      const wrongWay =
        way === this.#worked
          ? dialled.failure.code === 'UPSTREAM_UNAVAILABLE' || status !== undefined
          : status === 400 || status === 404 || status === 405;
      if (!wrongWay || stop.fired) break;
    }
    return first as Dialled;
  }

  async #try(way: Way, settings: ConnectionSettings, stop: Trigger<Failure>): Promise<Dialled> {
    const connection = new Connection(way.open, settings);
    stop.on(() => void connection.close());
    const greeting = await handshake(connection, way.era, settings.roots);
    if ('profile' in greeting) {
      this.#worked = { open: way.open, era: greeting.profile.era };
      return { connection, profile: greeting.profile };
    }
    await connection.close();
    if (stop.reason) return { failure: stop.reason };
    return greeting.tryAgainAs && !way.era ? this.#try({ ...way, era: greeting.tryAgainAs }, settings, stop) : greeting;
  }
}
