import type { AuditRecord } from '../stores/store.js';

/** The upper bounds of the duration histogram. */
export const DURATION_BOUNDS_MS = [1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000];

/** An upstream can keep inventing tools, so later names are counted together. */
const MAX_TOOLS = 1000;

/** One tool's calls since the process started. */
export class ToolTotals {
  readonly outcomes = new Map<string, number>();
  /** Calls in each bucket, the last of which has no upper bound. */
  readonly durations = new Float64Array(DURATION_BOUNDS_MS.length + 1);
  durationSumMs = 0;
  replays = 0;
  unknownEffects = 0;

  constructor(
    readonly tool: string,
    readonly server: string,
  ) {}

  add(record: AuditRecord, outcome: string): void {
    this.outcomes.set(outcome, (this.outcomes.get(outcome) ?? 0) + 1);
    if (record.replayed) this.replays++;
    else if (record.effect === 'unknown') this.unknownEffects++;
    // A flood of instant refusals would hide a slow tool.
    if (outcome === 'RATE_LIMITED') return;
    let bucket = 0;
    while (record.durationMs > (DURATION_BOUNDS_MS[bucket] ?? Infinity)) bucket++;
    this.durations[bucket] = (this.durations[bucket] ?? 0) + 1;
    this.durationSumMs += Math.max(0, record.durationMs);
  }
}

export class Totals {
  readonly tools = new Map<string, ToolTotals>();

  /** The totals that a call belongs to. No caller can add a name: one that is not a tool's counts as `(unknown)`. */
  of({ kind, tool, server = '' }: AuditRecord): ToolTotals {
    if (!kind) return this.#named('(unknown)', '');
    return (
      this.tools.get(tool) ?? (this.tools.size < MAX_TOOLS ? this.#named(tool, server) : this.#named('(other)', ''))
    );
  }

  #named(tool: string, server: string): ToolTotals {
    let totals = this.tools.get(tool);
    if (!totals) {
      totals = new ToolTotals(tool, server);
      this.tools.set(tool, totals);
    }
    return totals;
  }
}
