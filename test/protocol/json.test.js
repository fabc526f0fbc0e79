import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical } from '../../dist/protocol/canonical.js';
import { parseJson, writeJson } from '../../dist/protocol/json.js';

const check = (arbitrary, holds) => fc.assert(fc.property(arbitrary, holds), { seed: 1, numRuns: 1000 });
const tricky = fc.string({ unit: fc.constantFrom('"', '\\', '[', '{', '9007199254740993', 'e', '-', '😀') });
const long = fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n });

test('JSON that a double can hold is read as the native parser reads it', () =>
  check(fc.tuple(fc.jsonValue(), tricky), (value) => {
    const text = JSON.stringify(value);
    expect(writeJson(parseJson(text))).toBe(text);
  }));

test('no integer is rounded, whatever strings stand around it', () =>
  check(fc.tuple(tricky, long, tricky), ([before, number, after]) => {
    const text = `[${JSON.stringify(before)},${number},${JSON.stringify(after)}]`;
    expect(writeJson(parseJson(text))).toBe(text);
  }));

test('broken JSON stays broken when it holds a long number', () => {
  for (const text of ['{90071992547409931:1}', '[090071992547409931]', '[90071992547409931', '[9007199254740993-1]'])
    expect(() => parseJson(text), text).toThrow(SyntaxError);
});

test('the canonical text ignores the order of members, and nothing else', () =>
  check(fc.tuple(fc.dictionary(tricky, fc.jsonValue()), long), ([members, number]) => {
    const text = (entries, last) => canonical(parseJson(`[${JSON.stringify(Object.fromEntries(entries))},${last}]`));
    const entries = Object.entries(members);
    expect(text(entries.toReversed(), number)).toBe(text(entries, number));
    expect(text(entries, number + 1n)).not.toBe(text(entries, number));
    expect(text([...entries, ['extra', null]], number)).not.toBe(text(entries, number));
  }));
