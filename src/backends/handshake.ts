import type { Failure } from '../errors/failure.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { type Era, LEGACY_VERSIONS, META, MODERN_VERSION } from '../protocol/messages.js';
import { systemClock } from '../runtime/clock.js';
import { within } from '../runtime/waiting.js';
import type { Profile } from './backend.js';
import type { Connection } from './connection.js';
import { CLIENT_INFO, ownParams } from './outgoing.js';
import { type Reply, unreached } from './wires/wire.js';

/** Some legacy servers never answer a method that they do not know. */
const PROBE_MS = 3000;

export type Greeting = { readonly profile: Profile } | { readonly failure: Failure; readonly tryAgainAs?: Era };

/** Finds out which era a server speaks, unless that is known, and opens the conversation. */
export async function handshake(connection: Connection, known: Era | undefined, roots: boolean): Promise<Greeting> {
  if (known === 'legacy') return initialize(connection, roots);

  const probe = connection.request('server/discover', ownParams('modern'));
  const reply = known ? await probe : await within(systemClock, PROBE_MS, probe);
  const discovered = reply && modernResult(reply);
  if (discovered) {
    connection.era = 'modern';
    return { profile: profileOf('modern', discovered, asObject(discovered._meta)?.[META.serverInfo]) };
  }
  if (reply && 'failure' in reply) {
    const { failure } = reply;
    // Other legacy servers exit when their first request is not `initialize`.
    if (connection.ended.fired)
      return { failure, tryAgainAs: failure.details.exitCode === undefined ? undefined : 'legacy' };
    if (failure.effect === 'none') return { failure };
  }
  const greeting = await initialize(connection, roots);
  // A modern server that was slow to start has now been greeted both ways, so it gets a clean start.
  if (!reply && modernResult(await Promise.race([probe, undefined]))) {
    return { failure: unreached(connection.server, 'was slow to start'), tryAgainAs: 'modern' };
  }
  return 'failure' in greeting && greeting.failure.details.exitCode !== undefined
    ? { ...greeting, tryAgainAs: 'legacy' }
    : greeting;
}

function modernResult(reply: Reply | undefined): JsonObject | undefined {
  const result = reply && 'answer' in reply && 'result' in reply.answer ? reply.answer.result : undefined;
  return Array.isArray(result?.supportedVersions) && result.supportedVersions.includes(MODERN_VERSION)
    ? result
    : undefined;
}

async function initialize(connection: Connection, roots: boolean): Promise<Greeting> {
  // Callers come later and differ, so everything that Belay can relay is declared. A question that its caller cannot take is refused.
  const capabilities = {
    elicitation: { form: {}, url: {} },
    sampling: { tools: {} },
    roots: roots ? { listChanged: true } : undefined,
  };
  const reply = await connection.request('initialize', {
    protocolVersion: LEGACY_VERSIONS[0],
    capabilities,
    clientInfo: CLIENT_INFO,
  });
  if ('failure' in reply) return reply;
  if ('error' in reply.answer)
    return {
      failure: unreached(connection.server, `refused the handshake: ${reply.answer.error.message.slice(0, 200)}`),
    };
  const { result } = reply.answer;
  connection.wire.agreed?.(typeof result.protocolVersion === 'string' ? result.protocolVersion : LEGACY_VERSIONS[0]);
  await connection.notify('notifications/initialized');
  await connection.wire.listen?.();
  return { profile: profileOf('legacy', result, result.serverInfo) };
}

const profileOf = (era: Era, { capabilities, instructions }: JsonObject, serverInfo: unknown): Profile => ({
  era,
  capabilities: asObject(capabilities) ?? {},
  serverInfo: asObject(serverInfo),
  instructions: typeof instructions === 'string' ? instructions : undefined,
});
