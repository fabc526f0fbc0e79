import type { DatabaseSync } from 'node:sqlite';
import { type Entry, type EntryTable, expiryOf, markedFrom } from '../entry.js';
import type { AuditRecord, Write } from '../store.js';
import type { SqliteAudit } from './audit.js';
import type { Participant } from './commits.js';
import { statement, textQuery } from './file.js';
import type { Outcomes } from './outcomes.js';
import type { Running } from './running.js';

const parseList = (entries = ''): Entry[] => JSON.parse(`[${entries}]`);

/** Entries in the file. A keyed write passes from `Running` to `Outcomes`; the rest have a row each in `open_writes`. */
export class SqliteTable implements EntryTable, Participant {
  /** The rows of `open_writes` that this transaction has met. Every step reads an entry before it changes it. */
  readonly #seen = new Set<string>();
  #anyOpen = true;
  #anyMarkable = true;
  readonly #sql;

  constructor(
    db: DatabaseSync,
    private readonly running: Running,
    private readonly outcomes: Outcomes,
    private readonly audit: SqliteAudit,
  ) {
    const list = (sql: string) => textQuery(db, `SELECT group_concat(entry) FROM (${sql})`);
    this.#sql = {
      get: textQuery(db, 'SELECT entry FROM open_writes WHERE id = ?'),
      put: statement(db, 'INSERT OR REPLACE INTO open_writes (id, expires_at, spent_by, entry) VALUES (?, ?, ?, ?)'),
      putMarkable: statement(db, 'INSERT OR REPLACE INTO open_writes VALUES (?, ?, ?, ?, ?, ?, NULL, ?)'),
      delete: statement(db, 'DELETE FROM open_writes WHERE id = ?'),
      anyOpen: statement<[number]>(db, 'SELECT 1 FROM open_writes LIMIT 1'),
      anyMarkable: statement<[number]>(db, 'SELECT 1 FROM open_writes WHERE caller IS NOT NULL LIMIT 1'),
      marksAndTwins: list(`SELECT entry FROM open_writes
        WHERE caller = ? AND (marked_from <= ? OR (fingerprint = ? AND instance <> ?))`),
      spentBy: list('SELECT entry FROM open_writes WHERE spent_by = ?'),
      unknown: list(`SELECT entry FROM (SELECT entry, expires_at FROM open_writes
          UNION ALL SELECT value, (value ->> 'until') + (value ->> 'keepMs') FROM running, json_each(entries))
        WHERE expires_at > ?1
        AND (entry ->> 'state' = 'unknown' OR (entry ->> 'state' = 'running' AND entry ->> 'until' <= ?1))
        ORDER BY entry ->> '$.audit.at' DESC LIMIT ?2`),
      sweep: statement(db, 'DELETE FROM open_writes WHERE expires_at <= ?'),
    };
  }

  get(id: string): Entry | undefined {
    const running = this.running.get(id);
    if (running) return running;
    const row = this.#anyOpen && this.#sql.get(id);
    if (!row) return this.outcomes.get(id);
    this.#seen.add(id);
    return JSON.parse(row);
  }

  answer(id: string): string | undefined {
    return this.outcomes.answer(id);
  }

  put(entry: Entry, answer?: string): void {
    const { id, state, protection } = entry;
    const final = state === 'finished' && protection === 'key';
    this.delete(id);
    if (final || answer !== undefined) this.outcomes.add(entry, answer);
    if (state === 'running' && protection !== 'mark') this.running.add(entry);
    else if (!final) this.#putOpen(entry);
  }

  delete(id: string): void {
    this.running.delete(id);
    if (this.#seen.delete(id)) this.#sql.delete(id);
  }

  marksAndTwins({ callerId, fingerprint }: Write, instance: string, now: number): Entry[] {
    return this.#anyMarkable ? parseList(this.#sql.marksAndTwins(callerId, now, fingerprint, instance)) : [];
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
    this.running.sweep(now);
  }

  begin(): void {
    this.#seen.clear();
    this.#anyOpen = this.#sql.anyOpen() !== undefined;
    this.#anyMarkable = this.#anyOpen && this.#sql.anyMarkable() !== undefined;
  }

  #putOpen(entry: Entry): void {
    const { id, callerId = '', fingerprint, instance = '', spentBy = null } = entry;
    const from = markedFrom(entry);
    this.#anyOpen = true;
    if (from === undefined) this.#sql.put(id, expiryOf(entry), spentBy, JSON.stringify(entry));
    else {
      this.#anyMarkable = true;
      this.#sql.putMarkable(id, expiryOf(entry), callerId, from, fingerprint, instance, JSON.stringify(entry));
    }
  }
}
