import { isObject } from '../protocol/json.js';
import type { Path, Problem } from './problems.js';

/** Copies a value, with `change` applied to every string in it. */
export function mapText(value: unknown, change: (text: string, path: Path) => string, path: Path = []): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapText(item, change, [...path, index]));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapText(item, change, [...path, key])]));
}

const REFERENCE = /\$\$\{|\$\{([^{}]*)\}/g;
const VARIABLE = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;

/** Keeps text from being expanded. */
export const escapeVariables = (text: string): string => text.replaceAll('${', () => '$${');

/** Keeps whatever only looks like a variable, such as a shell's `${1}`, from being expanded. */
export const escapeNonVariables = (text: string): string =>
  text.replace(REFERENCE, (reference, inside = '') => (VARIABLE.test(inside) ? reference : `$${reference}`));

/** Every reference in a value. One that is not a variable has no name. */
export function variablesIn(input: unknown, base: Path = []): { path: Path; name?: string; fallback?: string }[] {
  const found: ReturnType<typeof variablesIn> = [];
  const collect = (text: string, path: Path) => {
    for (const [, inside] of text.matchAll(REFERENCE)) {
      const [, name, fallback] = VARIABLE.exec(inside ?? '') ?? [];
      if (inside !== undefined) found.push({ path, name, fallback });
    }
    return text;
  };
  mapText(input, collect, base);
  return found;
}

/** Expands `${VAR}`, `${env:VAR}` and `${VAR:-fallback}` in parsed values, so that no variable can add a key. */
export function expandVariables(input: unknown, base: Path = []): { value: unknown; problems: Problem[] } {
  const problems: Problem[] = [];
  const expand = (text: string, path: Path) =>
    text.replace(REFERENCE, (reference, inside?: string) => {
      if (inside === undefined) return '${';
      const [, name, fallback] = VARIABLE.exec(inside) ?? [];
      const set = name && Object.hasOwn(process.env, name) ? process.env[name] : undefined;
      const value = fallback === undefined ? set : set || fallback;
      if (value === undefined) problems.push({ path, message: whyUnknown(name, inside) });
      return value ?? reference;
    });
  return { value: mapText(input, expand, base), problems };
}

function whyUnknown(name: string | undefined, inside: string): string {
  if (name) return `The environment variable ${name} is not set.`;
  if (inside.startsWith('input:')) return 'Only an editor can ask for ${input:...}. Use ${VAR} and set that variable.';
  return 'Not a variable. Write ${VAR} or ${VAR:-fallback}, or $${ for a literal ${.';
}
