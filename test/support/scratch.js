import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

/** A path inside the repository. */
export const repo = (path = '') => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A folder that is removed when the current test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export const lines = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);

/** A `servers` entry for the ledger server, and its ledger's rows. */
export function ledgerServer({ era = 'legacy', ...settings } = {}) {
  const file = join(scratch(), 'ledger');
  return {
    server: {
      command: process.execPath,
      args: [repo('test/fixtures/ledger-server.js')],
      env: { LEDGER: file, ERA: era },
      ...settings,
    },
    rows: () => lines(file),
    cancels: () => lines(`${file}.cancelled`),
  };
}
