/** How a language spells its members. */
export interface Naming {
  join(words: readonly string[]): string;
  /** Names that no member can have. */
  readonly reserved: ReadonlySet<string>;
  /** The client's own members. */
  readonly clientMembers: ReadonlySet<string>;
}

// Letters beyond the basic plane are left out: compilers disagree about them.
const SEPARATORS = /(?:[^\p{L}\p{N}\p{M}]|\P{XID_Continue}|[\u{10000}-\u{10ffff}])+/u;
const CASE_CHANGE = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!\p{Lu}s(?!\p{Ll}))/u;

/** `listHTTPRoutes`, `list-http-routes` and `list_http_routes` all give list, http, routes. `userIDs` gives user, ids. */
export const words = (text: string): string[] =>
  text
    .normalize('NFKC')
    .split(SEPARATORS)
    .flatMap((part) => part.split(CASE_CHANGE))
    .filter(Boolean)
    .map((word) => word.toLowerCase());

export const capitalise = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export const pascalCase = (text: string): string => words(text).map(capitalise).join('');

/** Python reads identifiers in NFKC, so two names are distinct only if they differ in that form. */
export function identifier(text: string): string {
  const name = text.normalize('NFKC');
  return /^\p{XID_Start}/u.test(name) ? name : `_${name}`;
}

/** The name that `text` would have as a member or parameter if nothing else wanted it. */
export function memberName(text: string, naming: Naming, taken?: ReadonlySet<string>): string {
  const name = identifier(naming.join(words(text)) || 'unnamed');
  return naming.reserved.has(name) || taken?.has(name) ? `${name}_` : name;
}

/** Hands out names, each at most once: `user`, then `user2`, then `user3`. */
export class Namespace {
  readonly #next = new Map<string, number>();

  constructor(taken: Iterable<string> = []) {
    for (const name of taken) this.claim(name);
  }

  has(name: string): boolean {
    return this.#next.has(name);
  }

  claim(wish: string): string {
    let name = wish;
    let number = this.#next.get(wish) ?? 2;
    while (this.has(name)) name = `${wish}${number++}`;
    this.#next.set(name, 2).set(wish, number);
    return name;
  }

  /** Claims a name for each text. A plainly spelled text wins a contest, and a numbered name displaces no other. */
  claimAll<Item>(
    items: readonly Item[],
    text: (item: Item) => string,
    wish: (item: Item) => string,
  ): Map<Item, string> {
    const plain = items.filter((item) => words(text(item)).join('_') === text(item));
    const names = new Map<Item, string>();
    for (const item of [...plain, ...items]) {
      if (!names.has(item) && !this.has(wish(item))) names.set(item, this.claim(wish(item)));
    }
    return new Map(items.map((item) => [item, names.get(item) ?? this.claim(wish(item))]));
  }
}
