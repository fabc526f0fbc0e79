import type { AuditFilter, AuditRecord } from './store.js';

/** Audit records are stored many to a row, beside a short list of terms that a search can scan in their place. */
export interface AuditChunk {
  /** JSON arrays with commas between them, so that two chunks can be joined. */
  readonly rows: string;
  /** Each ends in a line feed. */
  readonly terms: string;
  readonly count: number;
  readonly firstAt: number;
  readonly lastAt: number;
  /** The request ids of its writes. */
  readonly ended: readonly string[];
}

export interface StoredChunk {
  /** Rises with each new chunk. */
  readonly seq: number;
  readonly rows: string;
}

export interface ChunkQuery {
  /** The first `seq` to consider. */
  readonly from: number;
  readonly order: 'newest' | 'oldest';
  /** Text that the chunk's `terms` must contain. */
  readonly terms: readonly string[];
  readonly since: number;
  readonly until: number;
}

/** A store adds to its last chunk while that is this small and young, so that a quiet gateway's trail is compact too. */
export const OPEN_CHUNK = { count: 128, ms: 3_600_000 };

const FIELDS = ['tool', 'subject', 'org', 'outcome', 'effect'] as const;
export const NOT_FAILURES: ReadonlySet<string> = new Set(['OK', 'INPUT_REQUIRED', 'CANCELLED', 'STARTED']);
const FAILED = '!\n';

// A term only has to narrow the search, so a part of the id will do.
const idTerm = (requestId: string) => `${requestId.slice(-8)}\n`;
const valueTerm = (value: string) => `${JSON.stringify(value)}\n`;

const toRow = (record: AuditRecord) => {
  const { requestId, at, subject, org, server, tool, kind, outcome, effect, replayed, durationMs, target } = record;
  return [requestId, at, subject, org, server, tool, kind, outcome, effect, replayed, durationMs, target];
};

export const encodeRows = (records: readonly AuditRecord[]): string => JSON.stringify(records.map(toRow)).slice(1, -1);

export function encodeChunk(records: readonly AuditRecord[]): AuditChunk {
  const values = new Set<string>();
  const ended: string[] = [];
  let terms = '';
  let failed = false;
  let firstAt = Number.MAX_SAFE_INTEGER;
  let lastAt = 0;
  for (const { requestId, at, subject, org, tool, kind, outcome, effect, target } of records) {
    terms += idTerm(requestId);
    if (target !== undefined) terms += idTerm(target);
    values.add(tool).add(subject).add(outcome).add(effect);
    if (org !== undefined) values.add(org);
    failed ||= !NOT_FAILURES.has(outcome);
    firstAt = Math.min(firstAt, at);
    lastAt = Math.max(lastAt, at);
    if (kind !== 'read') ended.push(requestId);
  }
  for (const value of values) terms += valueTerm(value);
  if (failed) terms += FAILED;
  return { rows: encodeRows(records), terms, count: records.length, firstAt, lastAt, ended };
}

export function decodeRows(rows: string): AuditRecord[] {
  return JSON.parse(`[${rows}]`).map((row: unknown[]) => {
    const [requestId, at, subject, org, server, tool, kind, outcome, effect, replayed, durationMs, target] = row;
    return {
      requestId,
      at,
      subject,
      ...(org !== null && { org }),
      ...(server !== null && { server }),
      tool,
      ...(kind !== null && { kind }),
      outcome,
      effect,
      replayed,
      durationMs,
      ...(target !== null && { target }),
    };
  });
}

/** The terms that every chunk with a matching record has. */
export function termsFor(filter: AuditFilter): string[] {
  const terms = FIELDS.map((field) => filter[field]).flatMap((value) => (value === undefined ? [] : valueTerm(value)));
  if (filter.requestId !== undefined) terms.push(idTerm(filter.requestId));
  if (filter.failed) terms.push(FAILED);
  return terms;
}

export const matches = (record: AuditRecord, filter: AuditFilter): boolean =>
  (filter.requestId === undefined || filter.requestId === record.requestId || filter.requestId === record.target) &&
  FIELDS.every((field) => filter[field] === undefined || filter[field] === record[field]) &&
  !(filter.failed && NOT_FAILURES.has(record.outcome)) &&
  record.at >= (filter.since ?? record.at) &&
  record.at <= (filter.until ?? record.at);
