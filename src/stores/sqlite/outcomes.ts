import type { DatabaseSync } from 'node:sqlite';
import { crc32 } from 'node:zlib';
import type { Effect } from '../../errors/codes.js';
import { type Entry, expiryOf } from '../entry.js';
import type { Participant } from './commits.js';
import { statement, textQuery } from './file.js';
import { KeyIndex } from './key-index.js';

/** A row is closed at either size, so that one replay reads little and eviction drops little. */
const ROW = { entries: 64, bytes: 32_768 };
const SWEEP_ROWS = 2000;

/** The last three are where its answer lies in the row's text, in bytes, and the answer's checksum. */
type Stored = [
  id: string,
  owner: string,
  fingerprint: string,
  effect: Effect,
  until: number,
  keepMs: number,
  from?: number,
  bytes?: number,
  checksum?: number,
];

/** Finished writes and their answers. Those of one commit share a row, which is never changed. */
export class Outcomes implements Participant {
  #entries: Stored[] = [];
  #texts = '';
  #bytes = 0;
  #expiresAt = 0;
  readonly #index: KeyIndex;
  readonly #sql;

  constructor(
    db: DatabaseSync,
    private readonly maxStoredBytes: number,
  ) {
    this.#index = new KeyIndex(db);
    const expired = `SELECT seq FROM outcomes WHERE expires_at <= ? ORDER BY expires_at LIMIT ${SWEEP_ROWS}`;
    this.#sql = {
      entries: textQuery(db, 'SELECT entries FROM outcomes WHERE seq = ?'),
      texts: statement<[Uint8Array]>(db, 'SELECT substr(CAST(texts AS BLOB), ? + 1, ?) FROM answers WHERE seq = ?'),
      addEntries: statement(db, 'INSERT INTO outcomes VALUES (?, ?, ?)'),
      addTexts: statement(db, 'INSERT INTO answers VALUES (?, ?, ?)'),
      count: statement(db, 'UPDATE totals SET last_seq = ?, answer_bytes = answer_bytes + ?'),
      bytes: statement<[number]>(db, 'SELECT answer_bytes FROM totals'),
      oldest: statement<[number, number]>(db, 'SELECT seq, bytes FROM answers ORDER BY seq LIMIT 1'),
      evict: statement(db, 'DELETE FROM answers WHERE seq = ?'),
      expiredBytes: statement<[number]>(db, `SELECT total(bytes) FROM answers WHERE seq IN (${expired})`),
      sweepTexts: statement(db, `DELETE FROM answers WHERE seq IN (${expired})`),
      sweepEntries: statement(db, `DELETE FROM outcomes WHERE seq IN (${expired})`),
    };
  }

  get(id: string): Entry | undefined {
    const [stored] = this.#find(id) ?? [];
    if (!stored) return undefined;
    const [, owner, fingerprint, effect, until, keepMs] = stored;
    return { id, owner, fingerprint, protection: 'key', state: 'finished', effect, until, keepMs };
  }

  answer(id: string): string | undefined {
    const [stored, seq] = this.#find(id) ?? [];
    const [, , , , , , from, bytes = 0, checksum] = stored ?? [];
    if (from === undefined) return undefined;
    if (seq === undefined) return Buffer.from(this.#texts).toString('utf8', from, from + bytes);
    const row = this.#sql.texts(from, bytes, seq);
    const text = row && Buffer.from(row[0] ?? '');
    // SQLite does not notice damage inside a long value. A damaged answer counts as evicted.
    return text && crc32(text) === checksum ? text.toString() : undefined;
  }

  add(entry: Entry, answer: string | undefined): void {
    const bytes = answer === undefined ? 0 : Buffer.byteLength(answer);
    const rowBytes = Math.min(ROW.bytes, this.maxStoredBytes / 8);
    if (this.#entries.length >= ROW.entries || this.#bytes + bytes > rowBytes) this.#writeRow();
    const { id, owner, fingerprint, effect, until, keepMs } = entry;
    const stored: Stored = [id, owner, fingerprint, effect, until, keepMs];
    if (answer !== undefined && bytes <= this.maxStoredBytes) {
      stored.push(this.#bytes, bytes, crc32(answer));
      this.#texts += answer;
      this.#bytes += bytes;
    }
    this.#entries.push(stored);
    this.#expiresAt = Math.max(this.#expiresAt, expiryOf(entry));
  }

  sweep(now: number): void {
    this.#sql.count(this.#index.lastSeq, -(this.#sql.expiredBytes(now)?.[0] ?? 0));
    this.#sql.sweepTexts(now);
    this.#sql.sweepEntries(now);
  }

  begin(foreign: boolean): void {
    if (foreign) this.#index.catchUp();
  }

  flush(): void {
    this.#writeRow();
    this.#index.writeIfDue();
  }

  end(committed: boolean): void {
    if (committed) return;
    this.#index.forget();
    this.#clearRow();
  }

  /** The key's newest entry, with its row unless that is still being gathered. */
  #find(id: string): [Stored, number?] | undefined {
    const isKey = (stored: Stored) => stored[0] === id;
    const gathered = this.#entries.findLast(isKey);
    if (gathered) return [gathered];
    for (const seq of this.#index.find(id)) {
      const stored = (JSON.parse(this.#sql.entries(seq) ?? '[]') as Stored[]).findLast(isKey);
      if (stored) return [stored, seq];
    }
    return undefined;
  }

  #writeRow(): void {
    if (this.#entries.length === 0) return;
    const seq = this.#index.lastSeq + 1;
    this.#sql.addEntries(seq, this.#expiresAt, JSON.stringify(this.#entries));
    this.#sql.addTexts(seq, this.#bytes, this.#texts);
    for (const [id] of this.#entries) this.#index.add(id, seq);
    let change = this.#bytes;
    for (const before = this.#sql.bytes()?.[0] ?? 0; before + change > this.maxStoredBytes;) {
      const oldest = this.#sql.oldest();
      if (!oldest) break;
      this.#sql.evict(oldest[0]);
      change -= oldest[1];
    }
    this.#sql.count(seq, change);
    this.#clearRow();
  }

  #clearRow(): void {
    this.#entries = [];
    this.#texts = '';
    this.#bytes = 0;
    this.#expiresAt = 0;
  }
}
