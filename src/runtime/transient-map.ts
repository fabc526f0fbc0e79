/**
 * A map whose entries come and go with calls. V8 links each outgrown table of a `Map` to the next, so once one is in the
 * old heap, all that passes through the map lives until a full collection. This one empties a value's slot on deletion.
 */
export class TransientMap<Key, Value> {
  readonly #slots = new Map<Key, { value: Value | undefined }>();

  get size(): number {
    return this.#slots.size;
  }

  get(key: Key): Value | undefined {
    return this.#slots.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    this.#slots.set(key, { value });
  }

  delete(key: Key): boolean {
    const slot = this.#slots.get(key);
    if (!slot) return false;
    slot.value = undefined;
    return this.#slots.delete(key);
  }

  clear(): void {
    for (const key of this.#slots.keys()) this.delete(key);
  }

  keys(): Iterable<Key> {
    return this.#slots.keys();
  }

  *values(): Generator<Value> {
    for (const { value } of this.#slots.values()) yield value as Value;
  }
}
