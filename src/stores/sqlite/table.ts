import type Database from 'libsql';
import { type Entry, type EntryTable, expiryOf, mayHoldBack } from '../entry.js';
import type { AuditRecord } from '../store.js';
import type { SqliteAudit } from './audit.js';
import type { Participant } from './commits.js';
import { statement } from './file.js';
import type { Outcomes } from './outcomes.js';

const parseList = (row: [string | null] | undefined): Entry[] => JSON.parse(`[${row?.[0] ?? ''}]`);

/** Entries in the file. Those that may still change have a row each in `open_writes`; the rest go to `Outcomes`. */
export class SqliteTable implements EntryTable, Participant {
  /** The running entries that this process wrote, for as long as no other process can have changed them. */
  readonly #running = new Map<string, Entry>();
  #anyMarkable = true;
  readonly #sql;

  constructor(
    db: Database.Database,
    private readonly outcomes: Outcomes,
    private readonly audit: SqliteAudit,
  ) {
    const list = (sql: string) => statement<[string | null]>(db, `SELECT group_concat(entry) FROM (${sql})`);
    this.#sql = {
      get: statement<[string]>(db, 'SELECT entry FROM open_writes WHERE id = ?'),
      put: statement(db, 'INSERT OR REPLACE INTO open_writes VALUES (?, ?, ?, ?, ?)'),
      delete: statement(db, 'DELETE FROM open_writes WHERE id = ?'),
      anyMarkable: statement<[number]>(db, 'SELECT 1 FROM open_writes WHERE markable_by IS NOT NULL LIMIT 1'),
      markable: list('SELECT entry FROM open_writes WHERE markable_by = ?'),
      spentBy: list('SELECT entry FROM open_writes WHERE spent_by = ?'),
      unknown: list(`SELECT entry FROM open_writes WHERE expires_at > ?1
        AND (entry ->> 'state' = 'unknown' OR (entry ->> 'state' = 'running' AND entry ->> 'until' <= ?1))
        ORDER BY entry ->> '$.audit.at' DESC LIMIT ?2`),
      sweep: statement(db, 'DELETE FROM open_writes WHERE expires_at <= ?'),
    };
  }

  get(id: string): Entry | undefined {
    const running = this.#running.get(id);
    if (running) return running;
    const row = this.#sql.get(id);
    return row ? JSON.parse(row[0]) : this.outcomes.get(id);
  }

  answer(id: string): string | undefined {
    return this.outcomes.answer(id);
  }

  put(entry: Entry, answer?: string): void {
    const final = entry.state === 'finished' && entry.protection === 'key';
    if (final || answer !== undefined) this.outcomes.add(entry, answer);
    if (final) {
      this.delete(entry.id);
      return;
    }
    const markableBy = (mayHoldBack(entry) && entry.callerId) || null;
    this.#anyMarkable ||= markableBy !== null;
    this.#sql.put(entry.id, markableBy, entry.spentBy ?? null, JSON.stringify(entry), expiryOf(entry));
    if (entry.state === 'running') this.#running.set(entry.id, entry);
    else this.#running.delete(entry.id);
  }

  delete(id: string): void {
    this.#running.delete(id);
    this.#sql.delete(id);
  }

  markable(callerId: string): Entry[] {
    return this.#anyMarkable ? parseList(this.#sql.markable(callerId)) : [];
  }

  spentBy(requestId: string): Entry[] {
    return parseList(this.#sql.spentBy(requestId));
  }

  unknown(now: number, limit: number): Entry[] {
    return parseList(this.#sql.unknown(now, limit));
  }

  start(record: AuditRecord): void {
    this.audit.start(record);
  }

  sweep(now: number): void {
    this.#sql.sweep(now);
    this.#running.clear();
  }

  begin(foreign: boolean): void {
    if (foreign) this.#running.clear();
    this.#anyMarkable = this.#sql.anyMarkable() !== undefined;
  }

  flush(): void {}

  end(): void {}
}
