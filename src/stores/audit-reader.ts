import { setImmediate as nextTurn } from 'node:timers/promises';
import { decodeRows, matches, termsFor } from './audit-chunk.js';
import type { AuditSteps } from './driver.js';
import type { Audit, AuditFilter, AuditPage, AuditRecord } from './store.js';

type Page = Parameters<Audit['read']>[1];

/** The last record given: its chunk and place there, and the last of the `STARTED` records, which have no chunk yet. */
interface Position {
  readonly seq: number;
  readonly index: number;
  readonly started: string;
}

const END = Number.MAX_SAFE_INTEGER;
const rankOf = ({ at, requestId }: AuditRecord) => `${String(Math.floor(at)).padStart(15, '0')}-${requestId}`;

function parseCursor({ cursor, order }: Page): Position {
  if (!cursor) return order === 'oldest' ? { seq: 0, index: 0, started: '' } : { seq: END, index: 0, started: '~' };
  const [, seq, index, started] = /^(\d{1,16})\.(\d{1,16})\.(.*)$/.exec(cursor) ?? [];
  if (started === undefined) throw new RangeError('That is not a cursor from the audit trail.');
  return { seq: Number(seq), index: Number(index), started };
}

/** One page of the trail. Writes that have no end on record count as the newest. */
export async function readPage(steps: AuditSteps, filter: AuditFilter, page: Page): Promise<AuditPage> {
  const { order, limit } = page;
  const forward = order === 'oldest';
  const beyond = <T>(value: T, mark: T) => (forward ? value > mark : value < mark);
  let position = parseCursor(page);
  const records: AuditRecord[] = [];
  // Read first: a write that ends meanwhile is then seen in a chunk too, rather than in neither place.
  const started = (await steps.started()).filter((record) => matches(record, filter));

  /** Each of these three returns false when there is more than the page can hold. */
  function take(record: AuditRecord, reached: Partial<Position>): boolean {
    if (records.length >= limit) return false;
    records.push(record);
    position = { ...position, ...reached };
    return true;
  }

  function takeStarted(): boolean {
    const given = new Set(records.map((record) => record.requestId));
    return started
      .map((record) => ({ record, rank: rankOf(record) }))
      .filter(({ record, rank }) => beyond(rank, position.started) && !given.has(record.requestId))
      .sort((a, b) => (beyond(a.rank, b.rank) ? 1 : -1))
      .every(({ record, rank }) => take(record, { started: rank }));
  }

  async function takeStored(): Promise<boolean> {
    const query = { order, terms: termsFor(filter), since: filter.since ?? 0, until: filter.until ?? END };
    for (let from = position.seq; ;) {
      const chunk = await steps.find({ ...query, from });
      if (!chunk) return true;
      const { seq } = chunk;
      const rows = [...decodeRows(chunk.rows).entries()];
      for (const [index, record] of forward ? rows : rows.reverse()) {
        if (seq === position.seq && !beyond(index, position.index)) continue;
        if (matches(record, filter) && !take(record, { seq, index })) return false;
      }
      from = seq + (forward ? 1 : -1);
      // A search may read every chunk, and calls must not wait for it.
      await nextTurn();
    }
  }

  const whole = forward ? (await takeStored()) && takeStarted() : takeStarted() && (await takeStored());
  const cursor = forward || !whole ? `${position.seq}.${position.index}.${position.started}` : undefined;
  return { records, cursor, more: !whole };
}
