import type { ResolvedPolicy } from '../config/types.js';

export interface ServerStatus {
  readonly name: string;
  readonly state: 'starting' | 'up' | 'down';
  /** Why it is down. */
  readonly fault?: string;
  readonly era?: 'modern' | 'legacy';
  readonly breaker: 'closed' | 'open';
  /** Live processes or sessions. */
  readonly instances: number;
  readonly restarts: number;
}

export interface ToolStatus extends ResolvedPolicy {
  readonly name: string;
  readonly server: string;
  readonly description?: string;
}

/** A running Belay, as an operator sees it. */
export interface Status {
  servers(): readonly ServerStatus[];
  tools(): readonly ToolStatus[];
  load(): { readonly calls: number; readonly sessions: number; readonly parked: number };
}
