import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import { type AuditChunk, encodeChunk } from './audit-chunk.js';
import { readPage } from './audit-reader.js';
import type { AuditSteps } from './driver.js';
import type { Audit, AuditFilter, AuditPage, AuditRecord } from './store.js';

const CHUNK_RECORDS = 512;
/** How many chunks may share a commit, so that a slow disk or network does not cap the trail's rate. */
const CHUNKS_AT_ONCE = 64;
const FLUSH_MS = 50;
/** How much text may wait for a store that is down: about 200,000 records. */
const MAX_WAITING = 32 * 2 ** 20;

/** Gathers records into chunks, and holds those until the store takes them. */
export class AuditTrail implements Audit {
  #records: AuditRecord[] = [];
  readonly #chunks: AuditChunk[] = [];
  /** How many chunks the store has taken. */
  #sent = 0;
  #waiting = 0;
  #lost = 0;
  #cancelFlush: (() => void) | undefined;
  #sending: Promise<void> | undefined;

  constructor(
    private readonly steps: AuditSteps,
    private readonly options: { clock: Clock; logger: Logger; retentionMs: number },
  ) {}

  append(record: AuditRecord): void {
    if (this.#records.push(record) >= CHUNK_RECORDS) void this.flush();
    else this.#cancelFlush ??= this.options.clock.after(FLUSH_MS, () => void this.flush());
  }

  async read(filter: AuditFilter, page: Parameters<Audit['read']>[1]): Promise<AuditPage> {
    await this.flush();
    const since = Math.max(filter.since ?? 0, this.options.clock.now() - this.options.retentionMs);
    return readPage(this.steps, { ...filter, since }, page);
  }

  /** Never rejects: what the store refuses is sent with the next flush. */
  flush(): Promise<void> {
    this.#seal();
    const sealed = this.#sent + this.#chunks.length;
    const sent = (this.#sending ?? Promise.resolve()).then(async (): Promise<void> => {
      try {
        while (this.#sent < sealed) await this.#sendOldest();
      } catch {
        // The driver has reported why.
      }
    });
    this.#sending = sent;
    return sent;
  }

  /** Logs how many records have been dropped and, when `closing`, how many are about to be. */
  reportLoss(closing = false): void {
    const records = this.#lost + (closing ? this.#chunks.reduce((sum, chunk) => sum + chunk.count, 0) : 0);
    this.#lost = 0;
    if (records > 0) this.options.logger.error({ records }, 'Audit records were lost because the store is down');
  }

  #seal(): void {
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    if (this.#records.length === 0) return;
    const chunk = encodeChunk(this.#records);
    this.#records = [];
    if (this.#waiting > MAX_WAITING) this.#lost += chunk.count;
    else {
      this.#chunks.push(chunk);
      this.#waiting += chunk.rows.length;
    }
  }

  async #sendOldest(): Promise<void> {
    const chunks = this.#chunks.slice(0, CHUNKS_AT_ONCE);
    await Promise.all(chunks.map((chunk, index) => this.steps.append(chunk, this.#sent + index + 1)));
    this.#sent += chunks.length;
    for (const chunk of this.#chunks.splice(0, chunks.length)) this.#waiting -= chunk.rows.length;
  }
}
