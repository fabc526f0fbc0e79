import { readFileSync, statSync } from 'node:fs';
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
  /** `file:line`. */
  placeOf(path: Path): string;
}

const MAX_BYTES = 16 * 2 ** 20;

export function readDocument(file: string): ConfigDocument {
  const text = readText(file);
  const format = /\.json[c5]?$/i.test(file) || /^\s*(\/[/*]|\{\s*["/])/.test(text) ? 'json' : 'yaml';
  const { value, faults, offsetOf } = parse(file, text, format);
  let lineStarts: number[] | undefined;
  const placeAt = (offset: number) => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    return `${file}:${lineAt(lineStarts, offset)}`;
  };
  const problems = faults.map(({ offset, message, path = [] }) => ({ place: placeAt(offset), path, message }));
  if (faults.some((fault) => fault.fatal)) throw new ConfigError(problems);
  return { file, format, value, problems, placeOf: (path) => placeAt(offsetOf(path)) };
}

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
