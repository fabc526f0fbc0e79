// Writes the tables that the Python runtime shares with TypeScript. Build first.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { FROM_AERIS } from '../dist/dialects/aeris.js';
import { AUTOCISO_FIELDS, FROM_AUTOCISO } from '../dist/dialects/autociso.js';
import { ERROR_CLASSES } from '../dist/dialects/decode.js';
import { FROM_REVSPIRE } from '../dist/dialects/revspire.js';
import { HINTS, NAME_HINTS } from '../dist/dialects/wild/hints.js';
import { SESSION_GONE } from '../dist/dialects/wild/phrases.js';
import * as rules from '../dist/dialects/wild/rules.js';
import { WORDINGS } from '../dist/dialects/wild/wording.js';
import { CODES, TRANSIENT_STATUSES } from '../dist/errors/codes.js';

export const TABLES_FILE = fileURLToPath(new URL('../python/src/mcp_belay/tables.json', import.meta.url));

const codes = Object.entries(CODES).map(([code, { status, retryable, effect, meaning }]) => [
  code,
  { status, retryable, effect, meaning },
]);

const tables = {
  CODES: Object.fromEntries(codes),
  TRANSIENT_STATUSES,
  ERROR_CLASSES,
  FROM_AERIS,
  FROM_AUTOCISO,
  FROM_REVSPIRE,
  AUTOCISO_FIELDS,
  ...rules,
  SESSION_GONE,
  WORDINGS,
  NAME_HINTS,
  HINTS,
};

function portable(_key, value) {
  if (value instanceof RegExp) return value.source;
  return typeof value === 'function' ? value.name : value;
}

export const pythonTables = () => `${JSON.stringify(tables, portable, 2)}\n`;

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(TABLES_FILE, pythonTables());
  execFileSync('npx', ['biome', 'format', '--write', TABLES_FILE]);
}
