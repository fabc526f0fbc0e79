import { type Path, pathId, shownKey } from './problems.js';

export interface Fault {
  readonly offset: number;
  readonly message: string;
  readonly path?: Path;
  /** After a fatal fault the value means nothing. */
  readonly fatal: boolean;
}

/** What a parser makes of a file's text. */
export interface Syntax {
  readonly value: unknown;
  readonly faults: readonly Fault[];
  /** Where the key at `path` is or, failing that, its nearest ancestor. */
  offsetOf(path: Path): number;
}

const MAX_DEPTH = 64;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new RangeError('Nested too deeply');
}

/** Collects the positions and the faults of a file's keys, as a parser walks them. */
export class Outline {
  readonly faults: Fault[] = [];
  readonly #offsets = new Map<string, number>();

  /** `siblings` holds the keys that came before this one in its mapping. */
  add(path: Path, offset: number, siblings?: Set<unknown>): void {
    checkDepth(path.length);
    const key = path.at(-1);
    if (key === '__proto__') this.faults.push({ offset, path, fatal: true, message: 'This name is reserved.' });
    if (siblings?.has(key)) this.faults.push({ offset, path, fatal: false, message: 'This key is given twice.' });
    siblings?.add(key);
    this.#offsets.set(pathId(path), offset);
    const shown = typeof key === 'string' && pathId([...path.slice(0, -1), shownKey(key)]);
    if (shown && !this.#offsets.has(shown)) this.#offsets.set(shown, offset);
  }

  readonly offsetOf = (path: Path): number =>
    this.#offsets.get(pathId(path)) ?? (path.length > 0 ? this.offsetOf(path.slice(0, -1)) : 0);
}

/**
 * Keeps `007`, `1.10`, `True` and a 20-digit id as the text that was typed: settings are read from their text, so
 * none loses by it. `failureWhen` alone compares typed values.
 */
export const asWritten = (value: unknown, source: string, path: Path): unknown =>
  String(value) === source || path.at(-2) === 'failureWhen' ? value : source;
