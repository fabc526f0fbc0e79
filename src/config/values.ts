import { z } from 'zod';
import { isObject } from '../protocol/json.js';
import { expected } from './problems.js';
import { suggest } from './spelling.js';

/** A mapping with fixed keys. The message of an unknown key's issue lists them, for `problemsOf` to choose from. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? Object.keys(shape).join(' ') : undefined),
  });

/** A rule across a section's keys, checked even when some of them are wrong, so that one run shows every mistake. */
export const rule = <Section>(holds: (section: Section) => boolean, message: string, key?: string) =>
  z.refine<Section>(holds, { message, path: key ? [key] : [], when: ({ value }) => isObject(value) });

export const choice = <const Words extends readonly string[]>(...words: Words) =>
  z.enum(words, { error: (issue) => `Not a valid choice. ${suggest(issue.input, words)}` });

/** A setting with several forms, which `what` describes. */
export const either = <const Forms extends readonly z.ZodType[]>(what: string, ...forms: Forms) =>
  z.union(forms, { error: (issue) => expected(what, issue.input) });

/** What `read` returns for a value that it refuses with a reason of its own. */
export class Refusal {
  constructor(readonly reason: string) {}
}

/**
 * A single value, read from its text, so that `8080`, `"8080"` and `${PORT}` all mean the same.
 * `read` returns undefined for text that is not `what`. `Input` is what TypeScript asks for.
 */
export function scalar<Value, Input = string>(
  label: string,
  what: string,
  read: (text: string) => Value | Refusal | undefined,
) {
  return either(what, z.string(), z.number(), z.boolean())
    .transform((input, context) => {
      const value = read(String(input));
      if (value !== undefined && !(value instanceof Refusal)) return value as Value;
      const message = value instanceof Refusal ? value.reason : expected(what, input);
      context.issues.push({ code: 'custom', input, message });
      return z.NEVER;
    })
    .meta({ title: label }) as z.ZodType as z.ZodType<Value, Input>;
}

export const matching = (label: string, what: string, pattern: RegExp) =>
  scalar(label, what, (text) => (pattern.test(text.trim()) ? text.trim() : undefined));

export const anyText = scalar('text', 'text', (text) =>
  text.includes('\0') ? new Refusal('Holds a NUL character.') : text,
);

export const name = matching('text', 'text', /^[^\0]+$/);

/** RFC 6749's characters, less the comma, which here is nearly always a list typed without its brackets. */
export const scope = matching('scope', 'one scope, with no spaces, commas or quotes', /^[!#-+\--[\]-~]+$/);

export const flag = scalar<boolean, boolean>('boolean', 'true or false', (text) => {
  if (/^(true|yes|on)$/i.test(text.trim())) return true;
  return /^(false|no|off)$/i.test(text.trim()) ? false : undefined;
});

/** Programs write 4 as `4.0`. To many people `4.000` is four thousand, so it is refused. */
export const WHOLE_NUMBER = /^\s*\d+(\.0)?\s*$/;

export const integer = (least: number, most?: number) =>
  scalar<number, number>('integer', `a whole number from ${least}${most ? ` to ${most}` : ' up'}`, (text) => {
    const value = WHOLE_NUMBER.test(text) ? Number(text) : Number.NaN;
    return value >= least && value <= (most ?? Number.MAX_SAFE_INTEGER) ? value : undefined;
  });

export const webUrl = scalar('URL', 'a URL that starts with http:// or https://', (text) => {
  const url = /^https?:\/\//i.test(text.trim()) ? URL.parse(text) : null;
  if (url?.username || url?.password) return new Refusal('A URL cannot carry a user name or password. Use a header.');
  return url?.href;
});

export const isLoopback = (host: string): boolean => /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
