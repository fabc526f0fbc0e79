import type { Effect } from '../errors/codes.js';
import type { AuditRecord } from '../stores/store.js';
import type { Call, Tool } from './call.js';
import { effectOf, type Outcome } from './outcome.js';

type Arrival = Pick<Call, 'requestId' | 'at' | 'caller'>;
/** A name alone, when no tool has it. */
type Target = Pick<Tool, 'name'> & Partial<Tool>;

export function auditRecord(
  { requestId, at, caller }: Arrival,
  tool: Target,
  outcome: string,
  effect: Effect,
  replayed: boolean,
  now: number,
): AuditRecord {
  return {
    requestId,
    at,
    subject: caller.subject,
    org: caller.org,
    server: tool.server,
    tool: tool.name,
    kind: tool.policy?.kind,
    outcome,
    effect,
    replayed,
    durationMs: now - at,
  };
}

export function finalRecord(arrival: Arrival, tool: Target, outcome: Outcome, now: number): AuditRecord {
  const label = outcome.type === 'failure' ? outcome.failure.code : outcome.type === 'input' ? 'INPUT_REQUIRED' : 'OK';
  return auditRecord(arrival, tool, label, effectOf(tool.policy?.kind, outcome), outcome.replayed === true, now);
}
