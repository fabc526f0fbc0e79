import { randomUUID } from 'node:crypto';
import { finalRecord } from '../guards/audit.js';
import { type Outcome, refuse } from '../guards/outcome.js';
import { badRequest, mismatch } from '../protocol/era.js';
import { mismatchedArgument } from '../protocol/headers.js';
import { isObject } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import type { RequestChannel } from '../relay/channel.js';
import type { Reply } from '../relay/inbound.js';
import { protocolError } from '../relay/upstreams.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { AuditRecord } from '../stores/store.js';
import { newCall, thrownOutcome } from './new-call.js';
import { reply } from './replies.js';
import type { Setup } from './setup.js';

/** An unknown name is a caller's text, and only this much of it is recorded or repeated. */
const LONGEST_NAME = 128;

const NOT_AN_OBJECT = refuse('INVALID_INPUT', 'The arguments must be an object.', {
  details: { issues: [{ path: '', message: 'must be an object' }] },
});

export interface Recorder {
  readonly clock: Clock;
  readonly logger: Logger;
  /** `audited` is false for a call that only the metrics count. */
  record(record: AuditRecord, audited: boolean): void;
}

/** `tools/call`: finds the tool, runs its guards, and records how that ended. */
export async function callTool(
  setup: Setup,
  channel: RequestChannel,
  { clock, logger, record }: Recorder,
): Promise<Reply> {
  const { inbound, params } = channel;
  const { caller, headers, era, request } = inbound;
  const at = clock.now();
  const name = typeof params.name === 'string' ? params.name : '';

  let entry = setup.catalogue.for(caller.id).get(name);
  if (!entry) {
    const fault = await setup.catalogue.unreached(name);
    entry = setup.catalogue.for(caller.id).get(name);
    if (!entry) {
      const tool = name.slice(0, LONGEST_NAME);
      const unknown = name
        ? refuse('TOOL_NOT_FOUND', `No tool is named ${tool}.`)
        : protocolError(RPC.invalidParams, 'The call names no tool.');
      const requestId = randomUUID();
      record(finalRecord({ requestId, at, caller }, { name: tool }, fault ?? unknown, clock.now()), true);
      return reply(setup, inbound, fault ?? unknown, { requestId, tool });
    }
  }

  const given = params.arguments ?? {};
  const call = newCall(channel, entry.tool, isObject(given) ? given : {}, at);
  if (era === 'modern' && headers) {
    const mismatched = mismatchedArgument(entry.tool.mirrored ?? [], call.args, headers);
    if (mismatched) return badRequest(request.id, mismatch(mismatched));
  }
  let outcome: Outcome;
  try {
    outcome = isObject(given) ? await entry.run(call) : NOT_AN_OBJECT;
  } catch (thrown) {
    outcome = thrownOutcome(call, thrown, logger);
  }
  const limited = outcome.type === 'failure' && outcome.failure.code === 'RATE_LIMITED' && call.deadline === undefined;
  record(finalRecord(call, entry.tool, outcome, clock.now()), !limited);
  return reply(setup, inbound, outcome, { requestId: call.requestId, call, tool: name });
}
