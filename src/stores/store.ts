import type { Effect } from '../errors/codes.js';
import type { Trigger } from '../runtime/trigger.js';

/** What Belay remembers. A method that returns a promise rejects when the store cannot be reached, unless it says not. */
export interface Store {
  /** Whether keys outlive this process and the store's own. */
  readonly durable: boolean;
  /** Why the store is refusing writes now, if it is. */
  readonly fault: string | undefined;
  readonly writes: Writes;
  readonly rates: Rates;
  readonly audit: Audit;
  /** Stores what is still buffered, then lets go of files, sockets and timers. */
  close(): Promise<void>;
}

export interface Write {
  /** With a key: a hash of server, caller, tool and key. Without one: the request id. */
  readonly id: string;
  /**
   * `key`: copies share one run. `mark`: there is no key, so only a lost answer holds back one identical call.
   * `none`: always runs, and is recorded only for the audit trail and in case its outcome is unknown.
   */
  readonly protection: 'key' | 'mark' | 'none';
  /** A hash of server, tool and arguments. */
  readonly fingerprint: string;
  readonly callerId: string;
  /** How long it is remembered once its run has ended. A mark always lasts 10 minutes. */
  readonly keepMs: number;
  /** Treats an unknown outcome whose run has ended as a free key. */
  readonly rerunUnknown: boolean;
  /** The call's audit record as it stands before the tool starts. Its `requestId` is the claim's owner token. */
  readonly audit: AuditRecord;
}

export type Claim =
  /** The tool may start. The claim and its audit record are durable, and the lease is renewed until `settle`. */
  | { readonly state: 'won' }
  /** `answer` is missing when it was evicted, or when an operator resolved the write as applied. */
  | { readonly state: 'finished'; readonly effect: Effect; readonly answer?: string }
  | { readonly state: 'unknown' }
  | { readonly state: 'mismatch' }
  /** The caller left while an earlier copy was still running. */
  | { readonly state: 'running' };

export type Settlement =
  | { readonly state: 'finished'; readonly effect: Effect; readonly answer: string }
  | { readonly state: 'unknown' }
  /** Forgets the write and its mark. */
  | { readonly state: 'free' };

export interface UnknownWrite {
  readonly id: string;
  readonly keyed: boolean;
  readonly expiresAt: number;
  readonly audit: AuditRecord;
}

export interface Writes {
  /**
   * Decides, atomically, whether a write may run. While an earlier copy runs, on any instance, it waits until that one
   * ends or `left` fires.
   *
   * With protection `mark`, it consumes one mark with the same caller and fingerprint and answers for that write; if
   * `left` fires first, the mark is put back. An identical unmarked write that another instance was already running may
   * be one whose instance has just died, so it is waited for too: a lease that expires counts as a mark.
   * A write of any protection that wins clears its caller's other marks.
   */
  claim(write: Write, left: Trigger<unknown>): Promise<Claim>;
  /**
   * Ends a won claim, also after its lease has expired, and resolves once that is durable. It never rejects: if the
   * store is down it resolves promptly and keeps trying. A keyless write that is `finished` has been marked before.
   */
  settle(write: Write, settlement: Settlement): Promise<void>;
  /** Notes that the caller of a won write with protection `mark` will not get its answer. Ordered before later calls. */
  mark(write: Write): void;
  /** Newest first. */
  unknown(limit: number): Promise<UnknownWrite[]>;
  /** `applied` makes retries replay, and `none` lets them run. False if that write's outcome is not unknown. */
  resolve(id: string, effect: 'applied' | 'none'): Promise<boolean>;
}

export interface Window {
  readonly id: string;
  readonly limit: number;
  readonly windowMs: number;
}

/** The window that stays full longest, and when it has room. */
export interface RateRefusal {
  readonly index: number;
  readonly retryAfterMs: number;
}

export interface Rates {
  /** Charges a call to all of its windows or to none. Never fails: without the store, it counts in this process. */
  admit(windows: readonly Window[]): RateRefusal | undefined | Promise<RateRefusal | undefined>;
}

/** Never holds arguments, results, keys or tokens. */
export interface AuditRecord {
  readonly requestId: string;
  /** When the call arrived, in milliseconds since the epoch. */
  readonly at: number;
  readonly subject: string;
  readonly org?: string;
  readonly server?: string;
  /** For an operator's action, its name, such as `writes.resolve`. */
  readonly tool: string;
  /** Missing when no such tool exists. */
  readonly kind?: 'read' | 'write' | 'admin';
  /** `OK`, `INPUT_REQUIRED`, `CANCELLED`, `STARTED` (a write with no end on record), or an error code. */
  readonly outcome: string;
  readonly effect: Effect;
  readonly replayed: boolean;
  readonly durationMs: number;
  /** For an operator's action: the request id of the write that it settled. */
  readonly target?: string;
}

export interface AuditFilter {
  /** Also matches an operator's action on that request. */
  readonly requestId?: string;
  readonly tool?: string;
  readonly subject?: string;
  readonly org?: string;
  readonly outcome?: string;
  readonly effect?: Effect;
  /** Only records whose outcome is an error code. */
  readonly failed?: boolean;
  readonly since?: number;
  readonly until?: number;
}

export interface AuditPage {
  readonly records: AuditRecord[];
  /** Where the next page starts. In `oldest` order it stays good at the end, so that new records can be followed. */
  readonly cursor?: string;
  readonly more: boolean;
}

export interface Audit {
  /**
   * Buffers a record and stores it shortly. It takes the place of the `STARTED` record of a claim with its request id.
   * A write that ends after its caller was answered (`TIMEOUT`, `CANCELLED`) appends a second record with that id.
   */
  append(record: AuditRecord): void;
  /** Sees everything that this process has appended. */
  read(filter: AuditFilter, page: { order: 'newest' | 'oldest'; limit: number; cursor?: string }): Promise<AuditPage>;
}
