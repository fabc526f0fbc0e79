import type { StoreConfig } from '../config/types.js';
import { every } from '../runtime/clock.js';
import { AuditTrail } from './audit-trail.js';
import { Claims } from './claims.js';
import type { Driver, DriverContext, StoreOptions } from './driver.js';
import { Health } from './health.js';
import { LocalRates } from './local-rates.js';
import type { Store } from './store.js';
import { Waiters } from './waiters.js';

const TEND_MS = 1000;
const DROP_WINDOWS_MS = 10_000;

/** Each driver, with its library, is loaded only when it is used. */
async function openDriver(config: StoreConfig, context: DriverContext): Promise<Driver> {
  switch (config.type) {
    case 'memory':
      return (await import('./memory/driver.js')).memoryDriver(config, context);
    case 'sqlite':
      return (await import('./sqlite/driver.js')).sqliteDriver(config, context);
    case 'redis':
      return (await import('./redis/driver.js')).redisDriver(config, context);
  }
}

/** Opens a store, or rejects with a message that says what to fix. */
export async function openStore(config: StoreConfig, options: StoreOptions): Promise<Store> {
  const { clock, logger } = options;
  const health = new Health(logger);
  const waiters = new Waiters(clock);
  const localRates = new LocalRates(clock);
  const driver = await openDriver(config, { ...options, health, waiters, localRates });
  const writes = new Claims(driver, waiters);
  const audit = new AuditTrail(driver.audit, { clock, logger, retentionMs: config.auditRetentionMs });

  const stopTending = every(clock, TEND_MS, () => {
    // Failures reach `health` through the driver, and the next round tries again.
    void Promise.allSettled([writes.tend(), audit.flush(), driver.tend()]);
    audit.reportLoss();
  });
  const stopDropping = every(clock, DROP_WINDOWS_MS, () => localRates.dropIdle());
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    stopTending();
    stopDropping();
    await Promise.allSettled([writes.tend(), audit.flush()]);
    audit.reportLoss(true);
    await driver.close();
  }

  return {
    durable: driver.durable,
    get fault() {
      return health.fault;
    },
    writes,
    rates: driver.rates,
    audit,
    close: () => (closing ??= close()),
  };
}
