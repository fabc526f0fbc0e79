import { closeSync, fdatasync, openSync } from 'node:fs';
import type { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Batches } from '../batches.js';
import type { Health } from '../health.js';
import { CODES, codeOf, explain, statement } from './file.js';

const sync = promisify(fdatasync);
/** How many times, 2 ms apart, to ask for another process's lock: at first, and once the store is known to fail. */
const LOCK_TRIES = { healthy: 500, failing: 10 };

/** A part of the store that keeps some of the file's state in memory. */
export interface Participant {
  /** `foreign`: another process may have written since the last transaction. */
  begin?(foreign: boolean): void;
  /** Writes what it has gathered, just before the commit. */
  flush?(): void;
  end?(committed: boolean): void;
}

type Step = () => unknown;

/** Runs steps in order, many to a transaction, and answers each only when its transaction has been synced to disk. */
export class Commits {
  #dataVersion: unknown;
  readonly #batches: Batches<Step>;
  readonly #log: number;
  readonly #readVersion;

  constructor(
    private readonly db: DatabaseSync,
    private readonly path: string,
    private readonly participants: readonly Participant[],
    private readonly health: Health,
  ) {
    // SQLite puts the log beside the real file, which a link may hide.
    this.#log = openSync(`${db.location()}-wal`, 'r+');
    this.#readVersion = statement<[number]>(db, 'PRAGMA data_version');
    this.#batches = new Batches((waiting) => this.#commit(waiting), health);
  }

  readonly run = <T>(step: () => T): Promise<T> => this.#batches.run(step);

  async close(): Promise<void> {
    await this.#batches.close();
    closeSync(this.#log);
  }

  async #commit(waiting: readonly { step: Step }[]): Promise<unknown[]> {
    try {
      // SQLite's own wait for a lock would stop the event loop. This one is for real I/O, so it takes real time.
      let tries = this.health.fault ? LOCK_TRIES.failing : LOCK_TRIES.healthy;
      while (!this.#lock(tries-- > 0)) await sleep(2);
      const results = this.#transact(waiting);
      await sync(this.#log);
      this.health.worked();
      return results;
    } catch (error) {
      throw explain(this.path, error);
    }
  }

  #lock(mayWait: boolean): boolean {
    try {
      this.db.exec('BEGIN IMMEDIATE');
      return true;
    } catch (error) {
      if (mayWait && codeOf(error) === CODES.busy) return false;
      throw error;
    }
  }

  #transact(batch: readonly { step: Step }[]): unknown[] {
    let committed = false;
    try {
      const version = this.#readVersion()?.[0];
      for (const participant of this.participants) participant.begin?.(version !== this.#dataVersion);
      const results = batch.map(({ step }) => step());
      for (const participant of this.participants) participant.flush?.();
      this.db.exec('COMMIT');
      committed = true;
      this.#dataVersion = version;
      return results;
    } finally {
      for (const participant of this.participants) participant.end?.(committed);
      if (!committed) this.#dataVersion = undefined;
      if (this.db.isTransaction) this.db.exec('ROLLBACK');
    }
  }
}
