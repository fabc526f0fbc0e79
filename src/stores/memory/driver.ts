import type { StoreConfig } from '../../config/types.js';
import type { AuditChunk, StoredChunk } from '../audit-chunk.js';
import type { Driver, DriverContext } from '../driver.js';
import { entrySteps } from '../entry-steps.js';
import { MemoryTable } from './table.js';

const MAX_ENTRIES = 250_000;
const MAX_AUDIT_RECORDS = 100_000;
const FULL = `The memory store holds ${MAX_ENTRIES} writes, and takes no more until some expire. Use sqlite or redis.`;

/** Keeps everything in this process, so a restart forgets it. */
export function memoryDriver(config: StoreConfig, { clock, health, localRates }: DriverContext): Driver {
  const table = new MemoryTable(config.maxStoredBytes);
  const steps = entrySteps(table, async (step) => step(), clock);
  const chunks: (AuditChunk & StoredChunk)[] = [];
  let seq = 0;
  let records = 0;

  function trimAudit(): void {
    const oldest = clock.now() - config.auditRetentionMs;
    while (chunks[0] && (records > MAX_AUDIT_RECORDS || chunks[0].lastAt < oldest)) {
      records -= chunks.shift()?.count ?? 0;
    }
  }

  return {
    durable: false,
    rates: localRates,
    recheckMs: 1000,
    writes: {
      ...steps,
      claim(write, twins) {
        if (table.size < MAX_ENTRIES || table.get(write.id)) return steps.claim(write, twins);
        health.failed(FULL);
        return Promise.reject(new Error(FULL));
      },
    },
    audit: {
      async append(chunk) {
        chunks.push({ ...chunk, ended: [], seq: ++seq });
        records += chunk.count;
        for (const requestId of chunk.ended) table.started.delete(requestId);
        trimAudit();
      },
      async find({ from, order, terms, since, until }) {
        const step = order === 'oldest' ? 1 : -1;
        const start = from - (chunks[0]?.seq ?? 0);
        for (let at = step > 0 ? Math.max(start, 0) : Math.min(start, chunks.length - 1); ; at += step) {
          const chunk = chunks[at];
          if (!chunk) return undefined;
          const inTime = chunk.lastAt >= since && chunk.firstAt <= until;
          if (inTime && terms.every((term) => chunk.terms.includes(term))) return chunk;
        }
      },
      started: async () => [...table.started.values()],
    },
    async tend() {
      table.sweep(clock.now());
      trimAudit();
      if (table.size < MAX_ENTRIES) health.worked();
    },
    async close() {},
  };
}
