import { hash } from 'node:crypto';

/** A repeatable stream of choices, named so that it does not depend on the order in which other streams are used. */
export function seeded(...name) {
  let drawn = 0;
  const next = () => hash('sha256', `${name} ${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return { chance: (share) => next() < share, between, pick: (list) => list[between(0, list.length - 1)] };
}
