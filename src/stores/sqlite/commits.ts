import { closeSync, fdatasync, openSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type Database from 'libsql';
import type { Health } from '../health.js';
import { codeOf, explain } from './file.js';

const sync = promisify(fdatasync);
/** How many times, 2 ms apart, to ask for another process's lock: at first, and once the store is known to fail. */
const LOCK_TRIES = { healthy: 500, failing: 10 };

/** A part of the store that keeps some of the file's state in memory. */
export interface Participant {
  /** `foreign`: another process may have written since the last transaction. */
  begin(foreign: boolean): void;
  /** Writes what it has gathered, just before the commit. */
  flush(): void;
  end(committed: boolean): void;
}

interface Queued {
  readonly step: () => unknown;
  readonly resolve: (result: never) => void;
  readonly reject: (error: Error) => void;
}

/** Runs steps in order, many to a transaction, and answers each only when its transaction has been synced to disk. */
export class Commits {
  #queue: Queued[] = [];
  #working: Promise<void> | undefined;
  #dataVersion: unknown;
  #closed = false;
  readonly #log: number;
  readonly #readVersion: Database.Statement<[]>;

  constructor(
    private readonly db: Database.Database,
    private readonly path: string,
    private readonly participants: readonly Participant[],
    private readonly health: Health,
  ) {
    // SQLite puts the log beside the real file, which a link may hide.
    const [file] = db.prepare("SELECT file FROM pragma_database_list WHERE name = 'main'").raw().get() as [string];
    this.#log = openSync(`${file}-wal`, 'r+');
    this.#readVersion = db.prepare<[]>('PRAGMA data_version').raw();
  }

  readonly run = <T>(step: () => T): Promise<T> =>
    new Promise((resolve, reject) => {
      if (this.#closed) throw new Error('The store is closed.');
      this.#queue.push({ step, resolve, reject });
      this.#working ??= this.#work();
    });

  async close(): Promise<void> {
    this.#closed = true;
    await this.#working;
    closeSync(this.#log);
  }

  async #work(): Promise<void> {
    do {
      // Every request that has already arrived gets to join this commit.
      await nextTurn();
      let batch: Queued[] | undefined;
      try {
        // SQLite's own wait for a lock would stop the event loop. This one is for real I/O, so it takes real time.
        let tries = this.health.fault ? LOCK_TRIES.failing : LOCK_TRIES.healthy;
        while (!this.#lock(tries-- > 0)) await sleep(2);
        batch = this.#queue.splice(0);
        const results = this.#transact(batch);
        await sync(this.#log);
        this.health.worked();
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as never);
      } catch (cause) {
        const error = explain(this.path, cause);
        this.health.failed(error.message);
        // Later steps fail too, so that none overtakes one that will be tried again.
        for (const { reject } of [...(batch ?? []), ...this.#queue.splice(0)]) reject(error);
      }
    } while (this.#queue.length > 0);
    this.#working = undefined;
  }

  #lock(mayWait: boolean): boolean {
    try {
      this.db.exec('BEGIN IMMEDIATE');
      return true;
    } catch (error) {
      if (mayWait && codeOf(error) === 'BUSY') return false;
      throw error;
    }
  }

  #transact(batch: readonly Queued[]): unknown[] {
    let committed = false;
    try {
      const [version] = this.#readVersion.get() as [number];
      for (const participant of this.participants) participant.begin(version !== this.#dataVersion);
      const results = batch.map(({ step }) => step());
      for (const participant of this.participants) participant.flush();
      this.db.exec('COMMIT');
      committed = true;
      this.#dataVersion = version;
      return results;
    } finally {
      for (const participant of this.participants) participant.end(committed);
      if (!committed) this.#dataVersion = undefined;
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
    }
  }
}
