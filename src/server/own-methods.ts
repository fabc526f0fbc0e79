import type { Outcome } from '../guards/outcome.js';
import type { JsonObject } from '../protocol/json.js';
import { isLogLevel } from '../protocol/log-levels.js';
import { type Era, LEGACY_VERSIONS, MODERN_VERSION, RPC } from '../protocol/messages.js';
import type { RequestChannel } from '../relay/channel.js';
import { capabilities, instructions, serverInfo } from '../relay/introduction.js';
import { protocolError } from '../relay/upstreams.js';
import type { Maybe } from '../runtime/maybe.js';
import { listedIn } from './listing.js';
import type { Setup } from './setup.js';

interface OwnMethod {
  readonly era?: Era;
  readonly cacheable?: boolean;
  run(setup: Setup, channel: RequestChannel): Maybe<Outcome>;
}

const answer = (result: JsonObject): Outcome => ({ type: 'result', result });

async function introduce({ catalogue, servers }: Setup): Promise<JsonObject> {
  await catalogue.ready();
  return { capabilities: capabilities(servers), instructions: instructions(servers) };
}

async function initialize(setup: Setup, { params }: RequestChannel): Promise<Outcome> {
  const protocolVersion = LEGACY_VERSIONS.find((version) => version === params.protocolVersion) ?? LEGACY_VERSIONS[0];
  return answer({ protocolVersion, ...(await introduce(setup)), serverInfo: serverInfo(setup.servers) });
}

async function listTools(
  { catalogue, organisations }: Setup,
  { era, inbound: { caller } }: RequestChannel,
): Promise<Outcome> {
  const fault = await catalogue.ready();
  if (fault) return fault;
  const organisation = await organisations.find(caller.org);
  const tools = [...catalogue.for(caller.id).values()]
    .filter(
      ({ tool: { policy } }) => policy.feature === undefined || organisations.hasFeature(organisation, policy.feature),
    )
    .map(({ listed }) => listedIn(era, listed));
  return answer({ tools });
}

function setLogLevel(_: Setup, { params: { level }, inbound: { session } }: RequestChannel): Outcome {
  if (!isLogLevel(level)) return protocolError(RPC.invalidParams, 'That is not a log level.');
  if (session) session.logLevel = level;
  return answer({});
}

/** The methods that Belay answers by itself, for any authenticated caller. */
export const OWN_METHODS = new Map<string, OwnMethod>([
  ['initialize', { era: 'legacy', run: initialize }],
  ['ping', { era: 'legacy', run: () => answer({}) }],
  ['logging/setLevel', { era: 'legacy', run: setLogLevel }],
  [
    'server/discover',
    {
      era: 'modern',
      cacheable: true,
      run: async (setup) => answer({ supportedVersions: [MODERN_VERSION], ...(await introduce(setup)) }),
    },
  ],
  ['tools/list', { cacheable: true, run: listTools }],
]);
