import { randomUUID } from 'node:crypto';
import type { Clock } from '../runtime/clock.js';
import type { AuditRecord, Store, UnknownWrite } from '../stores/store.js';
import { BadRequest } from './audit-filter.js';

export const allUnknown = (store: Store): Promise<UnknownWrite[]> => store.writes.unknown(2 ** 31 - 1);

/** Finds a write of unknown outcome by its own id or by the request id of the call that ran it. */
export async function findUnknown(store: Store, id: string): Promise<UnknownWrite | undefined> {
  const requestId = id.toLowerCase();
  return (await allUnknown(store)).find((write) => write.id === id || write.audit.requestId === requestId);
}

export interface Resolution {
  readonly id: string;
  readonly effect: 'applied' | 'none';
  /** Who to name in the audit trail. */
  readonly operator: string;
}

/** Settles a write as an operator found it, and returns the audit record of that action. */
export async function resolveWrite(
  store: Store,
  clock: Clock,
  { id, effect, operator }: Resolution,
): Promise<AuditRecord> {
  const at = clock.now();
  const write = await findUnknown(store, id.trim());
  if (!write || !(await store.writes.resolve(write.id, effect))) {
    throw new BadRequest(
      `No write of unknown outcome has the id "${id}". It may have ended, expired or been resolved. ` +
        'A retry has a request id of its own: use that of the first attempt, from the list of unknown writes.',
    );
  }
  const record: AuditRecord = {
    requestId: randomUUID(),
    at,
    subject: operator,
    server: write.audit.server,
    tool: 'writes.resolve',
    kind: 'admin',
    outcome: 'OK',
    effect,
    replayed: false,
    durationMs: clock.now() - at,
    target: write.audit.requestId,
  };
  store.audit.append(record);
  return record;
}
