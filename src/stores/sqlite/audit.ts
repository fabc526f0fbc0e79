import type { DatabaseSync } from 'node:sqlite';
import type { Clock } from '../../runtime/clock.js';
import { TransientMap } from '../../runtime/transient-map.js';
import {
  type AuditChunk,
  type ChunkQuery,
  decodeRows,
  encodeChunk,
  encodeRows,
  OPEN_CHUNK,
  type StoredChunk,
} from '../audit-chunk.js';
import { ORPHAN_MS } from '../driver.js';
import type { AuditRecord } from '../store.js';
import type { Participant } from './commits.js';
import { statement, textQuery } from './file.js';

/** As many as a filter has fields that give a term. */
const TERMS = 7;
const SWEEP_CHUNKS = 200;

/** The audit trail in the file. Each commit's `STARTED` records share a row of `started` until a chunk replaces them. */
export class SqliteAudit implements Participant {
  readonly #instance = crypto.randomUUID();
  /** This instance's records in `started`, and what the open transaction adds to and takes from them. */
  readonly #started = new TransientMap<string, AuditRecord>();
  #starting: AuditRecord[] = [];
  #ending = new Set<string>();
  /** The number of the last chunk in the open transaction, and of the last that was committed. */
  #appending = 0;
  #appended = 0;
  readonly #sql;

  constructor(
    db: DatabaseSync,
    private readonly clock: Clock,
  ) {
    const find = (from: string) =>
      statement<[number]>(
        db,
        `SELECT seq FROM audit
         WHERE last_at >= ? AND first_at <= ? ${'AND instr(CAST(terms AS BLOB), CAST(? AS BLOB)) '.repeat(TERMS)}
         AND ${from} LIMIT 1`,
      );
    const expired = `SELECT seq FROM (SELECT seq, last_at FROM audit ORDER BY seq LIMIT ${SWEEP_CHUNKS}) WHERE last_at < ?`;
    this.#sql = {
      oldest: find('seq >= ? ORDER BY seq'),
      newest: find('seq <= ? ORDER BY seq DESC'),
      openChunk: statement<[number]>(
        db,
        `SELECT seq FROM audit
         WHERE seq = (SELECT max(seq) FROM audit) AND count < ${OPEN_CHUNK.count} AND first_at > ? - ${OPEN_CHUNK.ms}`,
      ),
      rows: textQuery(db, 'SELECT rows FROM audit_rows WHERE seq = ?'),
      putTerms: statement(db, 'INSERT OR REPLACE INTO audit VALUES (?, ?, ?, ?, ?)'),
      putRows: statement(db, 'INSERT OR REPLACE INTO audit_rows VALUES (last_insert_rowid(), ?)'),
      sweepRows: statement(db, `DELETE FROM audit_rows WHERE seq IN (${expired})`),
      sweepTerms: statement(db, `DELETE FROM audit WHERE seq IN (${expired})`),
      started: textQuery(db, 'SELECT group_concat(rows) FROM started WHERE seen_at < ?'),
      addStarted: statement(db, 'INSERT INTO started VALUES (?, ?, ?)'),
      dropStarted: statement(db, 'DELETE FROM started WHERE instance = ?'),
      dropOrphans: statement(db, 'DELETE FROM started WHERE seen_at < ?'),
      seen: statement(db, 'UPDATE started SET seen_at = ? WHERE instance = ?'),
    };
  }

  start(record: AuditRecord): void {
    this.#starting.push(record);
  }

  append(chunk: AuditChunk, number: number): void {
    // A chunk comes again when its commit worked and its sync did not.
    if (number <= this.#appended) return;
    this.#appending = number;
    for (const requestId of chunk.ended) this.#ending.add(requestId);
    this.#store(chunk);
  }

  find({ from, order, terms, since, until }: ChunkQuery): StoredChunk | undefined {
    const padded = Array.from({ length: TERMS }, (_, index) => terms[index] ?? '\n');
    const row = this.#sql[order](since, until, ...padded, from);
    return row && { seq: row[0], rows: this.#sql.rows(row[0]) ?? '' };
  }

  started(seenBefore = Number.MAX_SAFE_INTEGER): AuditRecord[] {
    return decodeRows(this.#sql.started(seenBefore) ?? '');
  }

  sweep(retentionMs: number): void {
    const now = this.clock.now();
    this.#sql.seen(now, this.#instance);
    const orphans = this.started(now - ORPHAN_MS);
    if (orphans.length > 0) this.#store(encodeChunk(orphans));
    this.#sql.dropOrphans(now - ORPHAN_MS);
    this.#sql.sweepRows(now - retentionMs);
    this.#sql.sweepTerms(now - retentionMs);
  }

  flush(): void {
    let records = this.#starting;
    if (this.#ending.size > 0) {
      this.#sql.dropStarted(this.#instance);
      records = [...this.#started.values(), ...records].filter(({ requestId }) => !this.#ending.has(requestId));
    }
    if (records.length > 0) this.#sql.addStarted(this.#instance, this.clock.now(), encodeRows(records));
  }

  end(committed: boolean): void {
    if (committed) {
      for (const record of this.#starting) this.#started.set(record.requestId, record);
      for (const requestId of this.#ending) this.#started.delete(requestId);
      this.#appended = Math.max(this.#appending, this.#appended);
    }
    this.#starting = [];
    this.#ending = new Set();
    this.#appending = 0;
  }

  #store(chunk: AuditChunk): void {
    const open = chunk.count < OPEN_CHUNK.count ? this.#sql.openChunk(chunk.lastAt) : undefined;
    const joined = open && encodeChunk(decodeRows(`${this.#sql.rows(open[0])},${chunk.rows}`));
    const { firstAt, lastAt, count, terms, rows } = joined ?? chunk;
    this.#sql.putTerms(open?.[0] ?? null, firstAt, lastAt, count, terms);
    this.#sql.putRows(rows);
  }
}
