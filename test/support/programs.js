import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of the first of these programs on PATH. If there is none, CI fails and any other run says what it skips. */
export function program(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const path = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (path) return path;
  if (process.env.CI) throw new Error(`${names[0]} is not on PATH.`);
  console.warn(`Skipping the tests that need ${names[0]}, which is not on PATH.`);
}
