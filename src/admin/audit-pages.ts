import type { Audit, AuditFilter, AuditRecord } from '../stores/store.js';

const PAGE = 500;

/** Every matching record, oldest first, a page at a time. With `pause`, it goes on to yield new ones for ever. */
export async function* auditPages(
  audit: Audit,
  filter: AuditFilter,
  pause?: () => Promise<void>,
): AsyncGenerator<AuditRecord[]> {
  for (let cursor: string | undefined; ;) {
    const page = await audit.read(filter, { order: 'oldest', limit: PAGE, cursor });
    cursor = page.cursor ?? cursor;
    yield page.records;
    if (page.more) continue;
    if (!pause) return;
    await pause();
  }
}

/** The newest `count` matching records, oldest first. */
export async function lastRecords(audit: Audit, filter: AuditFilter, count: number): Promise<AuditRecord[]> {
  const records: AuditRecord[] = [];
  for (let cursor: string | undefined, more = true; more && records.length < count;) {
    const page = await audit.read(filter, { order: 'newest', limit: Math.min(PAGE, count - records.length), cursor });
    records.push(...page.records);
    ({ cursor, more } = page);
  }
  return records.reverse();
}
