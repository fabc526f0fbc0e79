import { runGuards } from '../guards/call.js';
import type { Outcome } from '../guards/outcome.js';
import { asObject } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import type { RequestChannel } from '../relay/channel.js';
import type { Reply } from '../relay/inbound.js';
import { protocolError } from '../relay/upstreams.js';
import type { Recorder } from './call-tool.js';
import { newCall, thrownOutcome } from './new-call.js';
import { OWN_METHODS } from './own-methods.js';
import { reply } from './replies.js';
import type { Setup } from './setup.js';

/** Answers any method but `tools/call`. Undefined for a request that stays open. */
export async function otherMethod(
  setup: Setup,
  channel: RequestChannel,
  { clock, logger }: Recorder,
): Promise<Reply | undefined> {
  const { inbound, era, params } = channel;
  const name = inbound.request.method;
  const { methods, guards, policy } = setup.relay;
  const inEra = <Method extends { era?: string }>(method: Method | undefined) =>
    (method?.era ?? era) === era ? method : undefined;
  const own = inEra(OWN_METHODS.get(name));
  const relayed = inEra(methods.get(name));

  const tool = { name, server: '', description: { name, inputSchema: {} }, policy };
  const call = newCall(channel, tool, asObject(params.arguments) ?? {}, clock.now());
  let outcome: Outcome;
  try {
    if (own) outcome = await own.run(setup, channel);
    else if (relayed) {
      await setup.catalogue.ready();
      outcome = await runGuards(guards, (call) => relayed.run(call, channel), call);
    } else outcome = protocolError(RPC.methodNotFound, `There is no method ${name.slice(0, 128)}.`);
  } catch (thrown) {
    outcome = thrownOutcome(call, thrown, logger);
  }

  if (outcome.type === 'result' && relayed?.standing) return undefined;
  if (outcome.type === 'result' && era === 'modern' && (own ?? relayed)?.cacheable) {
    // What one caller may see, another may not.
    outcome = { ...outcome, result: { ttlMs: 0, ...outcome.result, cacheScope: 'private' } };
  }
  if (outcome.type === 'failure' && name === 'resources/read') outcome = namingResource(outcome, params.uri);
  return reply(setup, inbound, outcome, { requestId: call.requestId });
}

/** The modern era has one code for a missing resource and a bad request, and tells them apart by this. */
function namingResource(outcome: Outcome & { type: 'failure' }, uri: unknown): Outcome {
  const error = outcome.upstream && 'error' in outcome.upstream ? outcome.upstream.error : undefined;
  if (error?.code !== RPC.legacyResourceNotFound || error.data !== undefined) return outcome;
  return { ...outcome, upstream: { error: { ...error, data: { uri } } } };
}
