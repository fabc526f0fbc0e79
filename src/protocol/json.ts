import { randomUUID } from 'node:crypto';
import { isNumber, isSafeNumber } from 'lossless-json';

export type JsonObject = Record<string, unknown>;

// Node 20's JSON cannot read or write a number as text, and a parser in JavaScript is many times slower on large
// messages. So an exact number crosses the native one as a string that starts with this unguessable tag.
const TAG = `exact-${randomUUID()}:`;
const TAGGED = new RegExp(`"${TAG}([^"]*)"`, 'g');
let writing: { tagged: boolean } | undefined;

/** A JSON number that a double would change, kept as its text. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toJSON(): string {
    if (!writing) return this.text;
    writing.tagged = true;
    return TAG + this.text;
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
  const tagged = tagInexactNumbers(text, maxDepth);
  if (tagged === undefined) return JSON.parse(text);
  return JSON.parse(tagged, (key, value) => {
    if (key.startsWith(TAG)) throw new SyntaxError('A number cannot be a member name');
    return typeof value === 'string' && value.startsWith(TAG) ? new ExactNumber(value.slice(TAG.length)) : value;
  });
}

/** Writes JSON, with exact numbers and bigints as numbers. */
export function writeJson(value: unknown): string {
  const outer = writing;
  const current = { tagged: false };
  writing = current;
  try {
    const text = stringify(value);
    return current.tagged ? text.replace(TAGGED, '$1') : text;
  } finally {
    writing = outer;
  }
}

function stringify(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer makes every value slow, so it is used only once a bigint has been met.
    return JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? new ExactNumber(`${item}`).toJSON() : item));
  }
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const isDigit = (char: number) => char >= 0x30 && char <= 0x39;
const isExponent = (char: number) => (char | 0x20) === 0x65;
const isInNumber = (char: number) => isDigit(char) || char === 0x2e || char === 0x2b || char === MINUS;

/** One pass that checks the depth and tags what a double would change. Undefined when there is nothing to tag. */
function tagInexactNumbers(text: string, maxDepth: number): string | undefined {
  let tagged = '';
  let copied = 0;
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
      const number = exponent || at - start > 15 ? text.slice(start, at) : undefined;
      if (number && isNumber(number) && !isSafeNumber(number)) {
        tagged += `${text.slice(copied, start)}"${TAG}${number}"`;
        copied = at;
      }
      at--;
    }
  }
  return copied === 0 ? undefined : tagged + text.slice(copied);
}

function endOfString(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}
