import { type Entry, type EntryTable, expiryOf, isUnknown, markedFrom } from '../entry.js';
import type { AuditRecord, Write } from '../store.js';

/** How many entries one sweep checks. */
const SWEEP_ENTRIES = 50_000;

/** Entries in this process's memory. */
export class MemoryTable implements EntryTable {
  readonly started = new Map<string, AuditRecord>();
  readonly #entries = new Map<string, Entry>();
  readonly #markable = new Map<string, Map<string, Entry>>();
  readonly #answers = new Map<string, string>();
  // Kept between uses: a new iterator would step over every deleted member again.
  #oldestAnswers = this.#answers.keys();
  #unswept = this.#entries.values();
  #answerBytes = 0;

  constructor(private readonly maxStoredBytes: number) {}

  get size(): number {
    return this.#entries.size;
  }

  get(id: string): Entry | undefined {
    return this.#entries.get(id);
  }

  answer(id: string): string | undefined {
    return this.#answers.get(id);
  }

  put(entry: Entry, answer?: string): void {
    this.#entries.set(entry.id, entry);
    this.#index(entry, markedFrom(entry) !== undefined);
    if (answer !== undefined || entry.state !== 'finished') this.#dropAnswer(entry.id);
    if (answer !== undefined) this.#keepAnswer(entry.id, answer);
  }

  delete(id: string): void {
    const entry = this.#entries.get(id);
    if (entry) this.#index(entry, false);
    this.#entries.delete(id);
    this.#dropAnswer(id);
  }

  marksAndTwins({ callerId, fingerprint }: Write, instance: string, now: number): Entry[] {
    return [...(this.#markable.get(callerId)?.values() ?? [])].filter(
      (entry) => (markedFrom(entry) ?? 0) <= now || (entry.fingerprint === fingerprint && entry.instance !== instance),
    );
  }

  spentBy(requestId: string): Entry[] {
    return [...this.#entries.values()].filter((entry) => entry.spentBy === requestId);
  }

  unknown(now: number, limit: number): Entry[] {
    return [...this.#entries.values()]
      .filter((entry) => isUnknown(entry, now) && expiryOf(entry) > now)
      .sort((a, b) => (b.audit?.at ?? 0) - (a.audit?.at ?? 0))
      .slice(0, limit);
  }

  start(record: AuditRecord): void {
    this.started.set(record.requestId, record);
  }

  sweep(now: number): void {
    // An iterator that stands still keeps every table that its map has outgrown.
    this.#oldestAnswers = this.#answers.keys();
    for (let left = Math.min(SWEEP_ENTRIES, this.size + 1); left > 0; left--) {
      const entry = this.#unswept.next().value;
      if (!entry) this.#unswept = this.#entries.values();
      else if (expiryOf(entry) <= now) this.delete(entry.id);
    }
  }

  #index(entry: Entry, markable: boolean): void {
    if (entry.callerId === undefined) return;
    const entries = this.#markable.get(entry.callerId) ?? new Map<string, Entry>();
    if (markable) entries.set(entry.id, entry);
    else entries.delete(entry.id);
    if (entries.size > 0) this.#markable.set(entry.callerId, entries);
    else this.#markable.delete(entry.callerId);
  }

  #keepAnswer(id: string, answer: string): void {
    const bytes = Buffer.byteLength(answer);
    if (bytes > this.maxStoredBytes) return;
    this.#answers.set(id, answer);
    this.#answerBytes += bytes;
    while (this.#answerBytes > this.maxStoredBytes) this.#dropAnswer(this.#oldestAnswers.next().value ?? id);
  }

  #dropAnswer(id: string): void {
    this.#answerBytes -= Buffer.byteLength(this.#answers.get(id) ?? '');
    this.#answers.delete(id);
  }
}
