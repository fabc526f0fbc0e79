export interface Counted<Row> {
  readonly row: Row;
  count: number;
  lastAt: number;
}

/** Counts by key, up to a number of keys. A frequent key is likely to arrive before the places run out. */
export class Tally<Row> {
  readonly #entries = new Map<string, Counted<Row>>();

  constructor(readonly places: number) {}

  add(key: string, row: Row, at: number, count = 1): void {
    const entry = this.#entries.get(key);
    if (entry) {
      entry.count += count;
      entry.lastAt = Math.max(entry.lastAt, at);
    } else if (this.#entries.size < this.places) this.#entries.set(key, { row, count, lastAt: at });
  }

  merge(other: Tally<Row>): void {
    for (const [key, { row, lastAt, count }] of other.#entries) this.add(key, row, lastAt, count);
  }

  top(limit: number): Counted<Row>[] {
    return [...this.#entries.values()].sort((a, b) => b.count - a.count).slice(0, limit);
  }
}
