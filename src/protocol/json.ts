import { isSafeNumber } from 'lossless-json';

export type JsonObject = Record<string, unknown>;

/** A JSON number that a double would change, kept as its text. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return JSON.rawJSON(this.text);
  }

  toString(): string {
    return this.text;
  }
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);

export const asObject = (value: unknown): JsonObject | undefined => (isObject(value) ? value : undefined);

/** Deeper values would overflow the stack when they are written. */
const DEEPEST = 1000;

/** Parses JSON without rounding any number. Throws a `RangeError` past `maxDepth` and a `SyntaxError` for bad JSON. */
export function parseJson(text: string, maxDepth = DEEPEST): unknown {
  // A reviver makes every value slow, so it is used only where a number needs it.
  if (!hasInexactNumber(text, maxDepth)) return JSON.parse(text);
  return JSON.parse(text, (_, value, { source = '' }) =>
    typeof value === 'number' && !isSafeNumber(source) ? new ExactNumber(source) : value,
  );
}

/** Writes JSON, with exact numbers and bigints as numbers. */
export function writeJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer makes every value slow, so it is used only once a bigint has been met.
    return JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? JSON.rawJSON(`${item}`) : item));
  }
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const isDigit = (char: number) => char >= 0x30 && char <= 0x39;
const isExponent = (char: number) => (char | 0x20) === 0x65;
const isInNumber = (char: number) => isDigit(char) || char === 0x2e || char === 0x2b || char === MINUS;

/** One pass that checks the depth and looks for a number that a double would change. */
function hasInexactNumber(text: string, maxDepth: number): boolean {
  let found = false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = endOfString(text, at);
    else if ((char | 0x20) === 0x7b) {
      if (++depth > maxDepth) throw new RangeError(`The JSON is nested more than ${maxDepth} deep.`);
    } else if ((char | 0x20) === 0x7d) depth--;
    else if (isDigit(char) || char === MINUS) {
      const start = at;
      let exponent = false;
      for (let next = char; isInNumber(next) || isExponent(next); next = text.charCodeAt(++at)) {
        exponent ||= isExponent(next);
      }
      // Any 15 digits survive a double.
      if (exponent || at - start > 15) found ||= !isSafeNumber(text.slice(start, at));
      at--;
    }
  }
  return found;
}

function endOfString(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}
