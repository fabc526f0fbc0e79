import type { Backend } from '../backends/backend.js';
import type { Call } from '../guards/call.js';
import { CANCELLED } from '../guards/interrupted.js';
import { type Failed, type Outcome, refuse } from '../guards/outcome.js';
import type { JsonObject } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import { Trigger } from '../runtime/trigger.js';

/** A server that requests other than tool calls are relayed to. */
export interface Relayed {
  readonly backend: Backend;
  /** Empty for none. */
  readonly prefix: string;
}

/** A server that stands alone gets every request, and so answers for itself what it does not offer. */
export const offering = (servers: readonly Relayed[], capability: string): readonly Relayed[] =>
  servers.length === 1 ? servers : servers.filter(({ backend }) => backend.profile?.capabilities[capability]);

/** A refusal that the protocol itself prescribes, and that no dialect rewrites. */
export const protocolError = (code: number, message: string): Failed => ({
  ...refuse(code === RPC.methodNotFound ? 'NOT_FOUND' : 'INVALID_INPUT', message),
  upstream: { error: { code, message } },
});

export const notOffered = (method: string): Failed =>
  protocolError(RPC.methodNotFound, `No server here offers ${method}.`);

/** One of several requests made for a call, which can be stopped apart from the others. */
export function branch(call: Call, params: JsonObject): Call {
  const abort: Call['abort'] = new Trigger();
  call.abort.on((reason) => abort.fire(reason));
  return { ...call, params, abort };
}

/** Asks the servers together, so that a slow one delays no other. Gives the first success, or the first server's failure. */
export async function firstToAnswer(
  servers: readonly Relayed[],
  call: Call,
  run: (server: Relayed, call: Call) => Promise<Outcome>,
): Promise<{ server?: Relayed; outcome: Outcome }> {
  const branches = servers.map((server) => ({ server, call: servers.length === 1 ? call : branch(call, call.params) }));
  try {
    return await Promise.any(
      branches.map(async ({ server, call }) => {
        const outcome = await run(server, call);
        if (outcome.type === 'failure') throw outcome;
        return { server, outcome };
      }),
    );
  } catch (error) {
    return { outcome: (error as AggregateError).errors[0] ?? notOffered(call.method) };
  } finally {
    if (branches.length > 1) for (const { call } of branches) call.abort.fire(CANCELLED);
  }
}
