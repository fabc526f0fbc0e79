const SETS_PER_COPY = 128;

/**
 * A map whose entries come and go with calls. V8 links each outgrown table of a `Map` to the next, so once one is in the
 * old heap, all that passes through the map lives until a full collection. Moving to a copy now and then cuts that chain.
 */
export class TransientMap<Key, Value> {
  #entries = new Map<Key, Value>();
  #sets = 0;

  get size(): number {
    return this.#entries.size;
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key);
  }

  set(key: Key, value: Value): void {
    if (++this.#sets > SETS_PER_COPY + 4 * this.size) {
      this.#entries = new Map(this.#entries);
      this.#sets = 0;
    }
    this.#entries.set(key, value);
  }

  delete(key: Key): boolean {
    return this.#entries.delete(key);
  }

  clear(): void {
    this.#entries = new Map();
  }

  keys(): Iterable<Key> {
    return this.#entries.keys();
  }

  values(): Iterable<Value> {
    return this.#entries.values();
  }
}
