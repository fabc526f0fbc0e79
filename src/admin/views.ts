// What the console's API sends, shared with the code in browser/.
import type { AuditRecord, UnknownWrite } from '../stores/store.js';
import type { ServerStatus, Status, ToolStatus } from './status.js';
import type { Counted } from './tally.js';

export interface Counts {
  readonly start: number;
  readonly calls: number;
  readonly replays: number;
  /** By code. */
  readonly failures: Readonly<Record<string, number>>;
  /** In milliseconds. Missing when no call was timed. */
  readonly p50?: number;
  readonly p95?: number;
  readonly p99?: number;
}

export interface Failing {
  readonly tool: string;
  readonly code: string;
}

export interface Limited {
  readonly subject: string;
  readonly org?: string;
  readonly tool: string;
}

export interface Traffic {
  readonly stepMs: number;
  /** Oldest first. The last is still filling. */
  readonly points: readonly Counts[];
  readonly total: Counts;
  readonly failing: readonly Counted<Failing>[];
  readonly limited: readonly Counted<Limited>[];
}

export interface Overview extends Traffic {
  readonly now: number;
  readonly servers: readonly ServerStatus[];
  readonly load: ReturnType<Status['load']>;
  readonly store: { readonly type: string; readonly durable: boolean; readonly fault?: string };
}

export interface ToolView extends ToolStatus {
  readonly calls: number;
  readonly failures: number;
}

export interface UnknownWrites {
  readonly writes: readonly UnknownWrite[];
  readonly more: boolean;
}

/** All that is known of one request id. */
export interface RequestView {
  /** Oldest first, with any operator's action on it. */
  readonly records: readonly AuditRecord[];
  /** Set while an operator can resolve it. */
  readonly unknown?: UnknownWrite;
}

export interface About {
  readonly version: string;
  readonly codes: Readonly<Record<string, { readonly meaning: string; readonly fix: string; readonly page: string }>>;
}

export interface Refusal {
  readonly message: string;
  /** No credential can open the console until one is configured. */
  readonly unconfigured?: boolean;
}
