import type { AuditRecord } from '../stores/store.js';
import { Period } from './period.js';
import type { Traffic } from './views.js';

const SLOT_MS = 5000;
const POINTS = 60;
export const MAX_MINUTES = 60;
const SLOTS = (MAX_MINUTES * 60_000) / SLOT_MS;
/** How many limited callers, and how many failing tools, one slot names. The rest are only counted. */
const PLACES_PER_SLOT = 50;
const TABLE_ROWS = 25;

/** The last hour of calls, in a ring of fixed size. */
export class Timeline {
  readonly #slots = new Array<Period | undefined>(SLOTS);

  add(record: AuditRecord, tool: string, code: string): void {
    const end = record.at + record.durationMs;
    const number = Math.floor(end / SLOT_MS);
    let slot = this.#slots[number % SLOTS];
    if (slot?.start !== number * SLOT_MS) {
      slot = new Period(number * SLOT_MS, PLACES_PER_SLOT);
      this.#slots[number % SLOTS] = slot;
    }
    slot.add(record, tool, code, end);
  }

  /** `minutes` is a multiple of 5, so that each point is a whole number of slots. */
  traffic(now: number, minutes: number): Traffic {
    const stepMs = (minutes * 60_000) / POINTS;
    const start = (Math.floor(now / stepMs) + 1 - POINTS) * stepMs;
    const points = Array.from({ length: POINTS }, (_, index) => new Period(start + index * stepMs, Infinity));
    for (const slot of this.#slots) if (slot) points[Math.floor((slot.start - start) / stepMs)]?.merge(slot);
    const whole = new Period(start, Infinity);
    for (const point of points) whole.merge(point);
    return {
      stepMs,
      points: points.map((point) => point.counts()),
      total: whole.counts(),
      failing: whole.failing.top(TABLE_ROWS),
      limited: whole.limited.top(TABLE_ROWS),
    };
  }
}
