import { unescape as unescapeUri } from 'node:querystring';
import { isObject, type JsonObject } from '../../protocol/json.js';
import { COMBINING_KEYWORDS, isTyped, list, members, text } from './keywords.js';

const ROOT_URI = 'belay://schema/root';
/** Merging copies members, so a small schema can describe huge types. The copies stop at this multiple of its size. */
const MAX_GROWTH = 64;
const NEVER_COPIED = new Set([...COMBINING_KEYWORDS, '$defs', 'definitions']);

const absolute = (reference: string, base: string): URL | undefined =>
  URL.canParse(reference, base) ? new URL(reference, base) : undefined;

const isContainer = (value: unknown): value is JsonObject => isObject(value) || Array.isArray(value);

/** Follows `$ref` and `allOf` within one schema. Nothing is ever fetched. */
export class Resolver {
  readonly #bases = new Map<JsonObject, string>();
  readonly #sizes = new Map<unknown, number>();
  readonly #identified = new Map<string, JsonObject>();
  readonly #pairs = new Map<unknown, Map<unknown, JsonObject>>();
  #allowance: number;

  constructor(
    root: JsonObject,
    readonly warn: (problem: string) => void,
  ) {
    this.#identified.set(ROOT_URI, root);
    this.#bases.set(root, ROOT_URI);
    for (const [node, outer] of this.#bases) {
      const base = this.#identify(node, outer);
      this.#bases.set(node, base);
      for (const child of Object.values(node)) if (isContainer(child)) this.#bases.set(child, base);
    }
    for (const node of [...this.#bases.keys()].reverse()) {
      const size = Object.entries(node).reduce((sum, [key, child]) => sum + key.length + this.size(child), 2);
      this.#sizes.set(node, size);
    }
    this.#allowance = MAX_GROWTH * this.size(root);
  }

  /** Roughly the length of a value's JSON. */
  size(value: unknown): number {
    return this.#sizes.get(value) ?? (typeof value === 'string' ? value.length + 2 : 4);
  }

  /** The schema that `from.$ref` names, or `true`, which allows anything. */
  target(from: JsonObject): JsonObject | boolean {
    const target = typeof from.$ref === 'string' ? this.#find(from.$ref, this.#bases.get(from) ?? ROOT_URI) : undefined;
    if (target === undefined) this.warn(`$ref ${JSON.stringify(text(from.$ref))} points to nothing in the schema`);
    return target ?? true;
  }

  /** A schema that holds where two others do. A pair always gives the same object, so that recursion ends. */
  both(first: unknown, second: unknown): unknown {
    if (!isTyped(second)) return first ?? second;
    if (!isTyped(first)) return second;
    const withFirst = this.#pairs.get(first) ?? new Map<unknown, JsonObject>();
    const { description = members(first).description, default: fallback } = members(second);
    const pair = withFirst.get(second) ?? { allOf: [first, second], description, default: fallback };
    this.#pairs.set(first, withFirst.set(second, pair));
    return pair;
  }

  /** All that must hold for `schemas` to hold, each part after those that it builds on. Undefined if that is too much. */
  parts(schemas: readonly unknown[]): JsonObject[] | undefined {
    const parts = new Set<JsonObject>();
    const seen = new Set<JsonObject>();
    const stack = schemas.toReversed();
    while (stack.length > 0 && this.#allowance-- > 0) {
      const part = stack.pop();
      if (!isObject(part) || parts.has(part)) continue;
      if (seen.has(part)) {
        parts.add(part);
        for (const key in part) this.#allowance -= NEVER_COPIED.has(key) ? 1 : this.size(part[key]);
      } else {
        seen.add(part);
        stack.push(part);
        for (const inner of list(part.allOf).toReversed()) stack.push(inner);
        if ('$ref' in part) stack.push(this.target(part));
      }
    }
    if (stack.length === 0) return [...parts];
    this.warn(`merged types grow past ${MAX_GROWTH} times the schema's size`);
    return undefined;
  }

  #find(reference: string, base: string): JsonObject | boolean | undefined {
    const url = absolute(reference, base);
    if (!url) return undefined;
    const [resource = '', fragment = ''] = url.href.split(/#(.*)/);
    if (fragment && !fragment.startsWith('/')) return this.#identified.get(url.href);
    let node: unknown = this.#identified.get(resource);
    for (const step of unescapeUri(fragment).split('/').slice(1)) {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
      node = isContainer(node) && Object.hasOwn(node, key) ? node[key] : undefined;
    }
    return isObject(node) || typeof node === 'boolean' ? node : undefined;
  }

  /** Notes a schema's `$id` and `$anchor`, and returns the base of the references inside it. */
  #identify(node: JsonObject, outer: string): string {
    const id = typeof node.$id === 'string' ? absolute(node.$id, outer)?.href.replace(/#$/, '') : undefined;
    const base = id?.split('#')[0] ?? outer;
    const anchor = typeof node.$anchor === 'string' ? `${base}#${node.$anchor}` : undefined;
    for (const uri of [id, anchor]) if (uri && !this.#identified.has(uri)) this.#identified.set(uri, node);
    return base;
  }
}
