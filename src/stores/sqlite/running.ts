import { randomInt } from 'node:crypto';
import type { DatabaseSync } from 'node:sqlite';
import { TransientMap } from '../../runtime/transient-map.js';
import { type Entry, expiryOf } from '../entry.js';
import type { Participant } from './commits.js';
import { statement, textQuery } from './file.js';

const ROW_ENTRIES = 32;

interface Held {
  readonly entry: Entry;
  /** Kept, since an entry is written again whenever a neighbour in its row changes. */
  readonly text: string;
  row?: number;
}

const hold = (entry: Entry): Held => ({ entry, text: JSON.stringify(entry) });

/**
 * Running writes that can leave no mark. Most last for one commit, so they share rows, and every process has them all
 * in memory. A row is never changed: it is deleted, and what remains of it joins a new one.
 */
export class Running implements Participant {
  readonly #byId = new TransientMap<string, Held>();
  readonly #rows = new TransientMap<number, Held[]>();
  #unwritten = new Set<Held>();
  // Each process numbers rows from its own start, so that a number that another has seen never comes back.
  #lastRow = randomInt(2 ** 47) * 32;
  readonly #sql;

  constructor(db: DatabaseSync) {
    this.#sql = {
      rows: textQuery(db, 'SELECT json_group_array(row) FROM running'),
      entries: textQuery(db, 'SELECT entries FROM running WHERE row = ?'),
      add: statement(db, 'INSERT INTO running VALUES (?, ?)'),
      delete: statement(db, 'DELETE FROM running WHERE row = ?'),
    };
  }

  get(id: string): Entry | undefined {
    return this.#byId.get(id)?.entry;
  }

  /** The caller has deleted any earlier entry with this id. */
  add(entry: Entry): void {
    const held = hold(entry);
    this.#byId.set(entry.id, held);
    this.#unwritten.add(held);
  }

  delete(id: string): void {
    const held = this.#byId.get(id);
    if (!held) return;
    if (held.row !== undefined) this.#dissolve(held.row);
    this.#byId.delete(id);
    this.#unwritten.delete(held);
  }

  sweep(now: number): void {
    for (const { entry } of this.#byId.values()) if (expiryOf(entry) <= now) this.delete(entry.id);
  }

  begin(foreign: boolean): void {
    if (!foreign) return;
    const stored = new Set<number>(JSON.parse(this.#sql.rows() ?? '[]'));
    for (const row of this.#rows.keys()) {
      if (stored.delete(row)) continue;
      for (const { entry } of this.#rows.get(row) ?? []) this.#byId.delete(entry.id);
      this.#rows.delete(row);
    }
    for (const row of stored) {
      const members = (JSON.parse(this.#sql.entries(row) ?? '[]') as Entry[]).map(hold);
      for (const held of members) this.#byId.set(held.entry.id, held);
      this.#place(row, members);
    }
  }

  flush(): void {
    const unwritten = [...this.#unwritten];
    this.#unwritten = new Set();
    for (let from = 0; from < unwritten.length; from += ROW_ENTRIES) {
      const members = unwritten.slice(from, from + ROW_ENTRIES);
      this.#sql.add(++this.#lastRow, `[${members.map((held) => held.text).join()}]`);
      this.#place(this.#lastRow, members);
    }
  }

  end(committed: boolean): void {
    if (!committed) for (const each of [this.#byId, this.#rows, this.#unwritten]) each.clear();
  }

  #place(row: number, members: Held[]): void {
    this.#rows.set(row, members);
    for (const held of members) held.row = row;
  }

  #dissolve(row: number): void {
    this.#sql.delete(row);
    for (const held of this.#rows.get(row) ?? []) {
      held.row = undefined;
      this.#unwritten.add(held);
    }
    this.#rows.delete(row);
  }
}
