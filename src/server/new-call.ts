import { randomUUID } from 'node:crypto';
import { isBelayError } from '../errors/belay-error.js';
import { normalise, withoutCallerAuth } from '../errors/normalise.js';
import type { Call, Tool } from '../guards/call.js';
import { type Failed, failedAs } from '../guards/outcome.js';
import { header } from '../protocol/headers.js';
import type { JsonObject } from '../protocol/json.js';
import type { RequestChannel } from '../relay/channel.js';
import type { Logger } from '../runtime/logger.js';
import { Trigger } from '../runtime/trigger.js';

export function newCall(channel: RequestChannel, tool: Tool, args: JsonObject, at: number): Call {
  const { caller, request, headers } = channel.inbound;
  return {
    requestId: randomUUID(),
    at,
    caller,
    tool,
    method: request.method,
    params: channel.params,
    meta: channel.meta,
    keyHeader: headers && header(headers, 'idempotency-key'),
    channel,
    ask: undefined,
    organisation: undefined,
    args,
    input: undefined,
    key: undefined,
    phase: 'waiting',
    deadline: undefined,
    left: new Trigger(),
    abort: new Trigger(),
  };
}

/** The outcome of a call whose guard, schema or organisation look-up threw. */
export function thrownOutcome({ requestId, tool, phase }: Call, thrown: unknown, logger: Logger): Failed {
  if (!isBelayError(thrown) || thrown.remote)
    logger.error({ requestId, tool: tool.name, err: thrown }, 'A guard threw');
  const failure = normalise(thrown);
  if (phase !== 'started') return { type: 'failure', failure: withoutCallerAuth({ ...failure, effect: 'none' }) };
  return { type: 'failure', failure: failedAs(tool.policy.kind, { ...failure, effect: 'unknown' }) };
}
