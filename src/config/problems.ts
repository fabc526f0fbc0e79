import type { z } from 'zod';
import { suggest } from './spelling.js';

export type Path = readonly PropertyKey[];

export const pathId = (path: Path): string => path.join('\0');

/** One mistake. Its message never repeats a value, since any value may be a secret. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  /** Such as `belay.yaml:12` or `--port`. */
  readonly place?: string;
}

const MOST_SHOWN = 50;

export function describeProblem({ path, message, place }: Problem): string {
  const key = path.map((step, index) =>
    typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`,
  );
  return [place, key.join(''), message].filter(Boolean).join(': ');
}

export class ConfigError extends Error {
  override readonly name = 'ConfigError';
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const lines = problems.slice(0, MOST_SHOWN).map(describeProblem);
    if (problems.length > MOST_SHOWN) lines.push(`and ${problems.length - MOST_SHOWN} more`);
    super(problems.length === 1 ? lines[0] : `The config has ${problems.length} mistakes:\n  ${lines.join('\n  ')}`);
    this.problems = problems;
  }
}

const EXPECTED: Readonly<Record<string, string>> = {
  object: 'a mapping of keys to values',
  record: 'a mapping of names to values',
  array: 'a list, such as [a, b]',
  string: 'text',
};

/** Words the issues for which a schema has no message of its own. */
export const defaultMessage: z.core.$ZodErrorMap = (issue) =>
  issue.code === 'invalid_type' ? expected(EXPECTED[issue.expected] ?? issue.expected, issue.input) : undefined;

export function expected(what: string, found: unknown): string {
  if (found === undefined) return `Missing. Expected ${what}.`;
  return found === null || found === '' ? `Empty. Expected ${what}.` : `Expected ${what}.`;
}

const isWrongForm = (issue: z.core.$ZodIssue) =>
  issue.path.length === 0 && ['invalid_type', 'invalid_value', 'invalid_union'].includes(issue.code);

export function problemsOf(issues: readonly z.core.$ZodIssue[], base: Path = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(path, key, issue.message));
    if (issue.code === 'invalid_key') return problemsOf(issue.issues, path);
    // Of a setting's several forms, only the one that the user chose has anything useful to say.
    const chosen = issue.code === 'invalid_union' && issue.errors.find((form) => !form.some(isWrongForm));
    return chosen ? problemsOf(chosen, path) : [{ path, message: issue.message }];
  });
}

/** What a message may show of an unknown key. YAML reads `{ token:abc }` as one key, which then holds the secret. */
export const shownKey = (key: string): string => /[^:=\s]+/.exec(key)?.[0] ?? '';

function unknownKey(path: Path, key: string, validKeys: string): Problem {
  const name = shownKey(key);
  const advice = /[:=]/.test(key) ? 'A key is followed by a colon and a space.' : suggest(key, validKeys.split(' '));
  return { path: [...path, name], message: `Unknown key. ${advice}` };
}
