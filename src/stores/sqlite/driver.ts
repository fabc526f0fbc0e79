import type { StoreConfig } from '../../config/types.js';
import type { Driver, DriverContext } from '../driver.js';
import { entrySteps } from '../entry-steps.js';
import { SqliteAudit } from './audit.js';
import { Commits } from './commits.js';
import { explain, openFile, statement } from './file.js';
import { Outcomes } from './outcomes.js';
import { Running } from './running.js';
import { SqliteTable } from './table.js';

/** Keeps keys, marks and the audit trail in one file, which several processes may share. */
export function sqliteDriver(config: StoreConfig & { type: 'sqlite' }, context: DriverContext): Driver {
  const { clock, health, localRates, mustExist = false } = context;
  const db = openFile(config.path, mustExist);
  const outcomes = new Outcomes(db, config.maxStoredBytes);
  const audit = new SqliteAudit(db, clock);
  const running = new Running(db);
  const table = new SqliteTable(db, running, outcomes, audit);
  const commits = new Commits(db, config.path, [running, outcomes, table, audit], health);
  const touch = statement(db, 'UPDATE totals SET tended_at = ?');

  /** Reads need no lock, so they go on while writes are refused. */
  async function read<T>(query: () => T): Promise<T> {
    try {
      return query();
    } catch (error) {
      throw explain(config.path, error);
    }
  }

  function tend(): void {
    const now = clock.now();
    // A commit that changes nothing would succeed even on a full disk.
    if (health.fault) touch(now);
    // A command that only inspects the store may not have the gateway's settings, so it removes nothing.
    if (mustExist) return;
    table.sweep(now);
    outcomes.sweep(now);
    audit.sweep(config.auditRetentionMs);
  }

  return {
    durable: true,
    rates: localRates,
    recheckMs: 50,
    writes: entrySteps(table, commits.run, clock),
    audit: {
      append: (chunk, number) => commits.run(() => audit.append(chunk, number)),
      find: (query) => read(() => audit.find(query)),
      started: () => read(() => audit.started()),
    },
    tend: () => commits.run(tend),
    async close() {
      await commits.close();
      db.close();
    },
  };
}
