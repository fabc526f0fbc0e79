import type { Effect } from '../errors/codes.js';
import { MARK_MS } from './driver.js';
import type { AuditRecord, Write } from './store.js';

/** A write as it is stored. */
export interface Entry {
  readonly id: string;
  /** The request id of the call that claimed it. */
  readonly owner: string;
  readonly fingerprint: string;
  readonly protection: Write['protection'];
  readonly state: 'running' | 'finished' | 'unknown';
  readonly effect: Effect;
  /** When its lease ends or, once settled, when its run ended. */
  readonly until: number;
  readonly keepMs: number;
  /** Dropped once it is finished. */
  readonly audit?: AuditRecord;
  /** The rest is for protection `mark` only. */
  readonly callerId?: string;
  readonly instance?: string;
  readonly marked?: boolean;
  /** The request id of the call that consumed or cleared its mark. */
  readonly spentBy?: string;
}

/** Entries that one process can read and change without a pause. Expired ones may still be returned. */
export interface EntryTable {
  get(id: string): Entry | undefined;
  answer(id: string): string | undefined;
  /** `answer` comes with a finished entry. */
  put(entry: Entry, answer?: string): void;
  /** Never asked of a finished entry with a key. */
  delete(id: string): void;
  /** The caller's entries that have a mark by now, and those with this fingerprint that may get one on another instance. */
  marksAndTwins(write: Write, instance: string, now: number): Entry[];
  /** The entries whose mark this call consumed or cleared. */
  spentBy(requestId: string): Entry[];
  /** The newest entries for which `isUnknown` holds. */
  unknown(now: number, limit: number): Entry[];
  /** Keeps a won claim's audit record until the call's final one is stored. */
  start(record: AuditRecord): void;
}

export function expiryOf({ protection, state, until, keepMs }: Entry): number {
  if (protection !== 'mark') return until + keepMs;
  return until + (state === 'finished' ? MARK_MS : Math.max(keepMs, MARK_MS));
}

export const hasLapsed = (entry: Entry, now: number): boolean => entry.state === 'running' && entry.until <= now;

export const isUnknown = (entry: Entry, now: number): boolean => entry.state === 'unknown' || hasLapsed(entry, now);

/** From when it counts as marked, since a lapsed lease does too. Undefined if it has no mark and can get none. */
export function markedFrom({ protection, spentBy, marked, state, until }: Entry): number | undefined {
  if (protection !== 'mark' || spentBy !== undefined) return undefined;
  if (marked) return 0;
  return state === 'running' ? until : undefined;
}
