import { readFileSync, statSync } from 'node:fs';
import { pastingHint } from './pasted.js';
import { ConfigError, type Path, type Problem } from './problems.js';
import type { Syntax } from './syntax.js';
import { parseJsonc } from './syntax-json.js';
import { parseYaml } from './syntax-yaml.js';

export interface ConfigDocument {
  readonly file: string;
  readonly format: 'json' | 'yaml';
  readonly value: unknown;
  /** Mistakes that the value no longer shows: duplicate keys. */
  readonly problems: readonly Problem[];
  /** Gives a problem in `value` its `file:line`. */
  place(problem: Problem): Problem;
}

const MAX_BYTES = 16 * 2 ** 20;

export function readDocument(file: string): ConfigDocument {
  const text = readText(file);
  const format = /\.json[c5]?$/i.test(file) || /^\s*(\/[/*]|\{\s*["/])/.test(text) ? 'json' : 'yaml';
  const { value, faults, offsetOf } = parse(file, text, format);
  let lines: ReturnType<typeof linesOf> | undefined;
  const placeAt = (offset: number, { path = [], message }: { path?: Path; message: string }): Problem => {
    lines ??= linesOf(text);
    const line = lineAt(lines.starts, offset);
    const hint = lines.hints[line - 1];
    return { place: `${file}:${line}`, path, message: hint ? `${message} ${hint}` : message };
  };
  const problems = faults.map((fault) => placeAt(fault.offset, fault));
  if (faults.some((fault) => fault.fatal)) throw new ConfigError(problems);
  return { file, format, value, problems, place: (problem) => placeAt(offsetOf(problem.path), problem) };
}

const linesOf = (text: string) => ({
  starts: [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)],
  hints: text.split('\n').map(pastingHint),
});

function lineAt(lineStarts: readonly number[], offset: number): number {
  let [low, high] = [0, lineStarts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((lineStarts[middle] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

const refuse = (file: string, message: string) => new ConfigError([{ place: file, path: [], message }]);

function parse(file: string, text: string, format: 'json' | 'yaml'): Syntax {
  try {
    return format === 'json' ? parseJsonc(text) : parseYaml(text);
  } catch (error) {
    if (error instanceof RangeError) throw refuse(file, 'The file is nested too deeply.');
    throw error;
  }
}

function readText(file: string): string {
  let text: string;
  try {
    if (statSync(file).size > MAX_BYTES) throw refuse(file, 'A config file may hold 16 MiB at most.');
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? refuse(file, UNREADABLE[code] ?? `Cannot read this file (${code}).`) : error;
  }
  if (text.includes('\0')) throw refuse(file, NOT_UTF8);
  return text.replace(/\r\n?/g, '\n');
}

const NOT_UTF8 = 'The file is not UTF-8 text. Save it with the UTF-8 encoding.';

const UNREADABLE: Readonly<Record<string, string>> = {
  ENOENT: 'There is no such file.',
  EISDIR: 'This is a folder, not a file.',
  ERR_ENCODING_INVALID_ENCODED_DATA: NOT_UTF8,
};
