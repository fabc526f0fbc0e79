import { hash } from 'node:crypto';

const LONGEST = 64;

/** Only the characters that every host accepts in a tool's name. */
export const hostSafe = (text: string): string => text.replace(/[^\w-]/g, '_');

interface Named {
  readonly server: string;
  readonly prefix: string;
  readonly name: string;
}

/**
 * The name that callers see for each tool, in the same order. A server with no prefix keeps its own names. Where a
 * name that Belay makes is too long or could be another tool's, it ends in a hash of server and tool.
 */
export function exposedNames(tools: readonly Named[], prefixes: readonly string[]): string[] {
  const taken = new Set<string>();
  const names: string[] = [];
  const plain = ({ prefix, name }: Named) => (prefix ? hostSafe(`${prefix}_${name}`) : name);
  // A name belongs to the longest prefix that it has, so that it never depends on which servers are up.
  const fits = ({ prefix }: Named, name: string) =>
    !prefix ||
    (name.length <= LONGEST && !prefixes.some((other) => other.length > prefix.length && name.startsWith(`${other}_`)));
  const respelt = ({ prefix, name }: Named) => Number(prefix !== '' && hostSafe(name) !== name);

  for (const [index, tool] of [...tools.entries()].sort(([, a], [, b]) => respelt(a) - respelt(b))) {
    const name = plain(tool);
    names[index] = fits(tool, name) && !taken.has(name) ? name : hashed(tool);
    taken.add(names[index]);
  }
  return names;
}

function hashed({ server, prefix, name }: Named): string {
  const suffix = `_${hash('sha256', JSON.stringify([server, name])).slice(0, 8)}`;
  return hostSafe(`${prefix || server}_${name}`).slice(0, LONGEST - suffix.length) + suffix;
}
