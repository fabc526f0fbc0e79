import type { Call } from '../guards/call.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { type Era, META, MODERN_VERSION, TASKS } from '../protocol/messages.js';
import { VERSION } from '../runtime/version.js';

export const CLIENT_INFO = { name: 'mcp-belay', version: VERSION };

/** What belongs to one hop, or to Belay. Everything else in `_meta` travels on. */
const STAYS_HERE = new Set<string>([
  META.protocolVersion,
  META.clientCapabilities,
  META.clientInfo,
  META.logLevel,
  META.key,
  'progressToken',
  '__proto__',
]);

/** The parameters of one of Belay's own requests. */
export const ownParams = (era: Era, params: JsonObject = {}): JsonObject =>
  era === 'legacy'
    ? params
    : {
        ...params,
        _meta: {
          [META.protocolVersion]: MODERN_VERSION,
          [META.clientCapabilities]: {},
          [META.clientInfo]: CLIENT_INFO,
        },
      };

/** A call's parameters as its upstream gets them: the values that were checked, in the upstream's era. */
export function callParams(call: Call, era: Era, roots: boolean): JsonObject {
  const _meta: JsonObject = {};
  for (const key in call.meta) if (!STAYS_HERE.has(key)) _meta[key] = call.meta[key];
  const params: JsonObject =
    call.method === 'tools/call'
      ? { name: call.tool.description.name, arguments: call.args, _meta }
      : { ...call.params, task: undefined, _meta };
  const modern = era === 'modern';
  params.inputResponses = modern ? call.params.inputResponses : undefined;
  params.requestState = modern ? call.params.requestState : undefined;
  if (modern) {
    _meta[META.protocolVersion] = MODERN_VERSION;
    _meta[META.clientCapabilities] = relayed(call.channel.capabilities, roots);
    _meta[META.clientInfo] = call.meta[META.clientInfo] ?? CLIENT_INFO;
    _meta[META.logLevel] = call.channel.logLevel;
  }
  return params;
}

function relayed(capabilities: JsonObject, roots: boolean): JsonObject {
  const extensions = asObject(capabilities.extensions);
  return {
    ...capabilities,
    roots: roots ? capabilities.roots : undefined,
    tasks: undefined,
    extensions: extensions && { ...extensions, [TASKS]: undefined },
  };
}
