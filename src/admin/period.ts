import type { AuditRecord } from '../stores/store.js';
import { isFailure } from './outcomes.js';
import { Tally } from './tally.js';
import type { Counts, Failing, Limited } from './views.js';

/** Latency is kept on a logarithmic scale, which places a percentile within 5% or 1 ms, up to 17 minutes. */
const STEPS_PER_DOUBLING = 8;
const STEPS = 20 * STEPS_PER_DOUBLING;

/** The calls that ended in one span of time. */
export class Period {
  readonly failing: Tally<Failing>;
  readonly limited: Tally<Limited>;
  #calls = 0;
  #replays = 0;
  readonly #failures = new Map<string, number>();
  readonly #latency = new Uint32Array(STEPS + 1);

  constructor(
    readonly start: number,
    places: number,
  ) {
    this.failing = new Tally(places);
    this.limited = new Tally(places);
  }

  /** `tool` and `code` are the record's, as bounded labels. */
  add({ subject, org, durationMs, replayed }: AuditRecord, tool: string, code: string, end: number): void {
    this.#calls++;
    if (replayed) this.#replays++;
    if (isFailure(code)) this.#fail(code, 1);
    if (code === 'RATE_LIMITED') {
      this.limited.add(`${tool}\0${org ?? ''}\0${subject}`, { tool, org, subject }, end);
      return;
    }
    if (isFailure(code)) this.failing.add(`${code}\0${tool}`, { tool, code }, end);
    this.#time(Math.min(STEPS, Math.round(STEPS_PER_DOUBLING * Math.log2(1 + Math.max(0, durationMs)))), 1);
  }

  merge(other: Period): void {
    this.#calls += other.#calls;
    this.#replays += other.#replays;
    for (const [code, count] of other.#failures) this.#fail(code, count);
    for (let step = 0; step <= STEPS; step++) this.#time(step, other.#latency[step] ?? 0);
    this.failing.merge(other.failing);
    this.limited.merge(other.limited);
  }

  counts(): Counts {
    return {
      start: this.start,
      calls: this.#calls,
      replays: this.#replays,
      failures: Object.fromEntries(this.#failures),
      p50: this.#percentile(0.5),
      p95: this.#percentile(0.95),
      p99: this.#percentile(0.99),
    };
  }

  #fail(code: string, count: number): void {
    this.#failures.set(code, (this.#failures.get(code) ?? 0) + count);
  }

  #time(step: number, count: number): void {
    this.#latency[step] = (this.#latency[step] ?? 0) + count;
  }

  #percentile(share: number): number | undefined {
    let rank = share * this.#latency.reduce((sum, count) => sum + count);
    if (rank === 0) return undefined;
    const step = this.#latency.findIndex((count) => {
      rank -= count;
      return rank <= 0;
    });
    return Math.round(2 ** (step / STEPS_PER_DOUBLING) - 1);
  }
}
