import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { systemClock } from '../runtime/clock.js';
import { tuneV8 } from './tune-v8.js';
import { type StoreOptions, storeOptions, withStore } from './with-store.js';

/** The other options are filters. */
type AuditOptions = StoreOptions & { readonly json?: boolean; readonly follow?: boolean; readonly last?: number };

const FOLLOW_MS = 250;

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

export const auditCommand = storeOptions(new Command('audit'))
  .description('Print the audit trail, oldest first')
  .option('--json', 'print one JSON object a line')
  .option('-f, --follow', 'keep printing new records')
  .addOption(new Option('-n, --last <count>', 'only the newest records').argParser(parseCount).conflicts('follow'))
  .option('--request-id <id>', "only this request, and any operator's action on it")
  .option('--tool <name>', 'only this tool')
  .option('--subject <name>', 'only this subject')
  .option('--org <name>', 'only this organisation')
  .option('--outcome <code>', 'only this outcome, such as OK or TIMEOUT')
  .option('--effect <effect>', 'only this effect: none, applied or unknown')
  .option('--failed', 'only failures')
  .option('--since <time>', 'from an age such as 15m, 2h or 7d, a date, or a time such as 2027-01-31T09:00Z')
  .option('--until <time>', 'up to such a time')
  .action(async ({ json, follow, last, ...options }: AuditOptions) => {
    tuneV8();
    const [{ auditFilter }, { auditPages, lastRecords }, { AUDIT_COLUMNS, printRows }] = await Promise.all([
      import('../admin/audit-filter.js'),
      import('../admin/audit-pages.js'),
      import('../admin/listing.js'),
    ]);
    const filter = auditFilter(options, systemClock.now());
    await withStore(options, async ({ audit }) => {
      const pause = follow ? () => sleep(FOLLOW_MS) : undefined;
      const pages = last ? [await lastRecords(audit, filter, last)] : auditPages(audit, filter, pause);
      const any = await printRows(pages, json ? undefined : AUDIT_COLUMNS);
      if (!any && !json) console.error('No audit record matches.');
    });
  });
