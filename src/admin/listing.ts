import { pipeline } from 'node:stream/promises';
import { printable } from '../runtime/printable.js';
import type { AuditRecord, UnknownWrite } from '../stores/store.js';

/** Each column's title, and how to read it from a row. */
type Columns<Row> = Readonly<Record<string, (row: Row) => string>>;
type Pages<Row> = AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;

/** One long value does not widen its column past this. */
const WIDEST = 40;

const utc = (at: number) => `${new Date(at).toISOString().slice(0, -5)}Z`;
const caller = ({ subject, org }: AuditRecord) => (org === undefined ? subject : `${subject} (${org})`);

export const AUDIT_COLUMNS: Columns<AuditRecord> = {
  TIME: ({ at }) => utc(at),
  REQUEST: ({ requestId }) => requestId,
  CALLER: caller,
  TOOL: ({ tool }) => tool,
  OUTCOME: ({ outcome }) => outcome,
  EFFECT: ({ effect }) => effect,
  TOOK: ({ outcome, durationMs }) => (outcome === 'STARTED' ? '-' : `${Math.round(durationMs)}ms`),
  NOTE: ({ target, replayed }) => (target ? `resolved ${target}` : replayed ? 'replay' : ''),
};

export const WRITE_COLUMNS: Columns<UnknownWrite> = {
  STARTED: ({ audit }) => utc(audit.at),
  REQUEST: ({ audit }) => audit.requestId,
  CALLER: ({ audit }) => caller(audit),
  TOOL: ({ audit }) => audit.tool,
  'KEY HELD UNTIL': ({ keyed, expiresAt }) => (keyed ? utc(expiresAt) : 'no key'),
};

/**
 * Prints rows to stdout as a table or, without `columns`, as JSON Lines. It takes a page only when the reader has room
 * for it, and stops quietly when the reader leaves. Returns whether there was any row.
 */
export async function printRows<Row>(pages: Pages<Row>, columns?: Columns<Row>): Promise<boolean> {
  const format = columns
    ? tableLines(columns)
    : (rows: readonly Row[]) => rows.map((row) => printable(JSON.stringify(row)));
  let any = false;
  async function* text() {
    for await (const rows of pages) {
      if (rows.length === 0) continue;
      any = true;
      yield `${format(rows).join('\n')}\n`;
    }
  }
  await pipeline(text, process.stdout).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'ECONNRESET') throw error;
  });
  return any;
}

/** Formats one page after another. The first has the titles, and columns widen as longer values arrive. */
function tableLines<Row>(columns: Columns<Row>): (rows: readonly Row[]) => string[] {
  const readers = Object.values(columns);
  const titles = [Object.keys(columns)];
  let widths = readers.map(() => 0);
  return (rows) => {
    const lines = [...titles.splice(0), ...rows.map((row) => readers.map((read) => printable(read(row))))];
    widths = widths.map((width, column) =>
      lines.reduce((widest, cells) => Math.max(widest, cells[column]?.length ?? 0), width),
    );
    return lines.map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(Math.min(WIDEST, widths[column] ?? 0)))
        .join('  ')
        .trimEnd(),
    );
  };
}
