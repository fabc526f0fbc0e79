import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { errorReference } from '../../scripts/error-reference.js';
import { pythonTables, TABLES_FILE } from '../../scripts/python-tables.js';
import { repo } from '../support/scratch.js';

test('docs/errors.md is what scripts/error-reference.js writes', () => {
  expect(readFileSync(repo('docs/errors.md'), 'utf8')).toBe(errorReference());
});

test("Python's tables are what scripts/python-tables.js writes", () => {
  expect(JSON.parse(readFileSync(TABLES_FILE, 'utf8'))).toEqual(JSON.parse(pythonTables()));
});
