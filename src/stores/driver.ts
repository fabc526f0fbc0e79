import type { Effect } from '../errors/codes.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { AuditChunk, ChunkQuery, StoredChunk } from './audit-chunk.js';
import type { Health } from './health.js';
import type { AuditRecord, Rates, Settlement, UnknownWrite, Write } from './store.js';
import type { Waiters } from './waiters.js';

export const LEASE_MS = 5000;
export const MARK_MS = 600_000;
/** How long an instance may be silent before its `STARTED` records join the audit trail for good. */
export const ORPHAN_MS = 30_000;

/** An earlier write, as it stands on the store's clock. */
export interface Earlier {
  readonly id: string;
  readonly fingerprint: string;
  /** A lapsed lease is `unknown`. */
  readonly state: 'running' | 'finished' | 'unknown';
  readonly effect: Effect;
  readonly answer?: string;
}

export type Attempt =
  | { readonly result: 'won' }
  /** Its key is taken, or it has consumed this write's mark. */
  | { readonly result: 'held'; readonly earlier: Earlier }
  /** Other instances are running these identical keyless writes. */
  | { readonly result: 'twins'; readonly ids: readonly string[] };

/** Each method is one atomic step. Steps take effect in the order they were called, and all but `claim` may be repeated. */
export interface WriteSteps {
  /** With `twins`, only those writes count as twins. */
  claim(write: Write, twins?: readonly string[]): Promise<Attempt>;
  look(id: string): Promise<Earlier | undefined>;
  settle(write: Write, settlement: Settlement): Promise<void>;
  mark(write: Write): Promise<void>;
  /** Takes back whatever `claim` did for a write that will not run: its claim, or the mark that it consumed. */
  withdraw(write: Write): Promise<void>;
  renew(writes: readonly Write[]): Promise<void>;
  unknown(limit: number): Promise<UnknownWrite[]>;
  resolve(id: string, effect: 'applied' | 'none'): Promise<boolean>;
}

export interface AuditSteps {
  /** Stores a chunk and drops the `STARTED` records that it replaces. `number` counts from 1, so a repeat is ignored. */
  append(chunk: AuditChunk, number: number): Promise<void>;
  /** The first chunk that may match. */
  find(query: ChunkQuery): Promise<StoredChunk | undefined>;
  /** The records of claims that no chunk has replaced, from every instance. */
  started(): Promise<AuditRecord[]>;
}

/** What a kind of store supplies. Waiting, leases, retries and buffering are built over it, once, in `openStore`. */
export interface Driver {
  readonly durable: boolean;
  readonly writes: WriteSteps;
  readonly audit: AuditSteps;
  readonly rates: Rates;
  /** How often a waiting call looks again, in case nothing wakes it. */
  readonly recheckMs: number;
  /** Called about once a second: shows that this instance is alive and the store works, and removes what has expired. */
  tend(): Promise<void>;
  close(): Promise<void>;
}

export interface StoreOptions {
  readonly clock: Clock;
  readonly logger: Logger;
  /** Refuses to create a SQLite file, for commands that inspect a gateway's store. */
  readonly mustExist?: boolean;
  /** Makes Redis go by `clock` rather than its own time, for simulations. */
  readonly simulatedTime?: boolean;
}

export interface DriverContext extends StoreOptions {
  /** A driver reports here whether its steps work. */
  readonly health: Health;
  readonly waiters: Waiters;
  readonly localRates: Rates;
}
