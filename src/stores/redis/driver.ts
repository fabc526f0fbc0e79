import { decodeRows, encodeChunk } from '../audit-chunk.js';
import type { Driver, DriverContext } from '../driver.js';
import { grainOf } from '../local-rates.js';
import type { RateRefusal, Rates, Window } from '../store.js';
import { type Client, connect, nameOf, type RedisConfig, ready, within } from './connection.js';
import { Link } from './link.js';
import { checkSafety } from './safety.js';
import { auditSteps, chunkValues, writeSteps } from './steps.js';

/** Shares keys, marks, rate windows and the audit trail between any number of instances. */
export async function redisDriver(config: RedisConfig, context: DriverContext): Promise<Driver> {
  const clients: Client[] = [];
  const disconnect = () => {
    for (const client of clients) client.disconnect();
  };
  try {
    const client = await connect(config);
    clients.push(client);
    const link = new Link(client, config, context);
    const durable = !context.mustExist && (await checkSafety(client, link, config, context.logger));
    await link.runAlone('listUnknown', 0);

    const subscriber = await ready((client as { duplicate(): Client }).duplicate());
    clients.push(subscriber);
    subscriber.on('message', (_channel: string, id: string) => context.waiters.wake(id));
    await within(5000, subscriber.subscribe(`${link.root}:changed`));

    return {
      durable,
      // A change is published. Only a lease that runs out is not.
      recheckMs: 1000,
      writes: writeSteps(link, config.maxStoredBytes),
      audit: auditSteps(link),
      rates: sharedRates(link, context),
      // A command that only inspects the store may not have the gateway's settings, so it removes nothing.
      tend: context.mustExist ? async () => {} : () => sweep(link, config),
      close: () => link.close().finally(disconnect),
    };
  } catch (error) {
    disconnect();
    const { message } = error as Error;
    throw new Error(message.startsWith(nameOf(config)) ? message : `${nameOf(config)} cannot be used: ${message}.`);
  }
}

async function sweep(link: Link, config: RedisConfig): Promise<void> {
  // Outside a batch, since a Redis that is out of memory runs only scripts that start by deleting.
  const [orphans] = await Promise.all([
    link.runAlone<[instance: string, rows: string] | null>('sweepAudit', config.auditRetentionMs),
    link.runAlone('sweepWrites'),
    link.run('alive'),
  ]);
  if (orphans) await link.run('adopt', orphans[0], ...chunkValues(encodeChunk(decodeRows(orphans[1]))));
}

function sharedRates(link: Link, { health, localRates }: DriverContext): Rates {
  async function admit(windows: readonly Window[]): Promise<RateRefusal | undefined> {
    const values = windows.flatMap((window) => {
      const grain = grainOf(window);
      return [window.id, window.limit, window.windowMs, grain.calls, grain.ms];
    });
    try {
      const refusal = await link.run<[number, number] | null>('admit', ...values);
      if (refusal) return { index: refusal[0], retryAfterMs: refusal[1] };
      // Counted here too, so that an outage does not hand every caller a fresh allowance.
      localRates.admit(windows);
      return undefined;
    } catch {
      return localRates.admit(windows);
    }
  }
  return { admit: (windows) => (health.fault || windows.length === 0 ? localRates.admit(windows) : admit(windows)) };
}
