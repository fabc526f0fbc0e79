import type { DatabaseSync } from 'node:sqlite';
import { crc32 } from 'node:zlib';
import { statement, textQuery } from './file.js';

/** How many keys gather in memory before they are written to the index. */
const RECENT_KEYS = 32_768;
const hashOf = (id: string) => crc32(id) | 0;

/**
 * Finds the rows of `outcomes` that may hold a key. Keys are random, so indexing each as it comes would rewrite one page
 * per write. The newest stay in memory, where any process can rebuild them from `outcomes`, and are indexed together.
 */
export class KeyIndex {
  readonly #recent = new Map<number, number[]>();
  /** `#recent` covers the rows after `#indexedSeq`, up to `#lastSeq`. */
  #indexedSeq = -1;
  #lastSeq = 0;
  #count = 0;
  readonly #sql;

  constructor(db: DatabaseSync) {
    this.#sql = {
      totals: statement<[number, number, number]>(db, 'SELECT last_seq, indexed_seq, swept_hash FROM totals'),
      since: textQuery(
        db,
        `SELECT json_group_array(json_array(seq, value ->> 0)) FROM outcomes, json_each(entries) WHERE seq > ?`,
      ),
      find: statement<[number]>(db, 'SELECT seq FROM keys WHERE hash = ? AND seq > ? ORDER BY seq LIMIT 1'),
      insert: statement(db, 'INSERT OR IGNORE INTO keys SELECT value >> 20, ?2 + (value & 1048575) FROM json_each(?1)'),
      sweepEnd: statement<[number]>(db, 'SELECT hash FROM keys WHERE hash >= ? LIMIT 1 OFFSET ?'),
      sweep: statement(
        db,
        'DELETE FROM keys WHERE hash >= ? AND hash < ? AND NOT EXISTS (SELECT 1 FROM outcomes WHERE seq = keys.seq)',
      ),
      anyExpired: statement<[number]>(db, 'SELECT count(*) < ? FROM outcomes INDEXED BY outcome_expiry'),
      indexed: statement(db, 'UPDATE totals SET indexed_seq = ?, swept_hash = ?'),
    };
  }

  get lastSeq(): number {
    return this.#lastSeq;
  }

  /** Learns what other processes have added. */
  catchUp(): void {
    const [lastSeq = 0, indexedSeq = 0] = this.#sql.totals() ?? [];
    if (indexedSeq !== this.#indexedSeq) this.#restart(indexedSeq);
    if (lastSeq === this.#lastSeq) return;
    for (const [seq, id] of JSON.parse(this.#sql.since(this.#lastSeq) ?? '[]')) this.add(id, seq);
    this.#lastSeq = lastSeq;
  }

  /** Makes the next `catchUp` start afresh, after a transaction that was rolled back. */
  forget(): void {
    this.#indexedSeq = -1;
  }

  add(id: string, seq: number): void {
    const hash = hashOf(id);
    this.#recent.set(hash, this.#recent.get(hash)?.concat(seq) ?? [seq]);
    this.#lastSeq = seq;
    this.#count++;
  }

  /** Newest first. */
  find(id: string): number[] {
    const hash = hashOf(id);
    const seqs = [...(this.#recent.get(hash) ?? [])];
    for (let row = this.#sql.find(hash, 0); row; row = this.#sql.find(hash, row[0])) seqs.push(row[0]);
    return seqs.sort((a, b) => b - a);
  }

  writeIfDue(): void {
    if (this.#count < RECENT_KEYS) return;
    // One number holds both the hash and the row's offset, so that sorting and passing them is cheap.
    const pairs = new Float64Array(this.#count);
    let next = 0;
    for (const [hash, seqs] of this.#recent) {
      for (const seq of seqs) pairs[next++] = hash * 2 ** 20 + (seq - this.#indexedSeq);
    }
    this.#sql.insert(`[${pairs.sort().join()}]`, this.#indexedSeq);
    this.#sql.indexed(this.#lastSeq, this.#sweep());
    this.#restart(this.#lastSeq);
  }

  /** Checks twice as many keys as were added, so the index stops growing once rows expire. Returns where it stopped. */
  #sweep(): number {
    const from = this.#sql.totals()?.[2] ?? 0;
    if (!this.#sql.anyExpired(this.#lastSeq)?.[0]) return from;
    const to = this.#sql.sweepEnd(from, 2 * RECENT_KEYS)?.[0];
    this.#sql.sweep(from, to ?? 2 ** 31);
    return to ?? -(2 ** 31);
  }

  #restart(indexedSeq: number): void {
    this.#recent.clear();
    this.#count = 0;
    this.#indexedSeq = indexedSeq;
    this.#lastSeq = indexedSeq;
  }
}
