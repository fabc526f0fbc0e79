import { createHash } from 'node:crypto';
import { isObject } from '../protocol/json.js';

export const MANIFEST_FILE = 'belay-sdk.json';
const VERSION = 1;

/** What Belay last wrote into a folder: a digest of each file, and of each tool. */
export interface Manifest {
  readonly files: ReadonlyMap<string, string>;
  readonly tools: ReadonlyMap<string, string>;
}

/** Line endings do not count, since Git changes them on checkout. */
export const digest = (text: string): string =>
  createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex').slice(0, 16);

export function writeManifest({ files, tools }: Manifest): string {
  const sorted = (entries: Manifest['files']) => Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
  return `${JSON.stringify({ version: VERSION, files: sorted(files), tools: sorted(tools) }, null, 2)}\n`;
}

/** Paths in a manifest decide what is deleted, so none may lead out of its folder. */
const isInside = (path: string): boolean => path.split('/').every((step) => /^\w[\w.-]*$/.test(step));

export function parseManifest(text: string): Manifest {
  const { version, files, tools } = JSON.parse(text);
  if (typeof version === 'number' && version > VERSION) throw new Error('a newer Belay wrote it');
  if (version !== VERSION || !isObject(files) || !isObject(tools)) throw new Error('Belay did not write it');
  if (!Object.keys(files).every(isInside)) throw new Error('it lists a file outside its folder');
  const digests = (entries: object) => new Map<string, string>(Object.entries(entries));
  return { files: digests(files), tools: digests(tools) };
}
