import { rpcError } from '../protocol/classify.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { RPC, type RpcNotification } from '../protocol/messages.js';

/** Whether a client that declared these capabilities takes this question. */
export function canAsk(capabilities: JsonObject, { method, params }: RpcNotification): boolean {
  if (method === 'roots/list') return Boolean(capabilities.roots);
  if (method === 'sampling/createMessage') {
    return Boolean(params?.tools ? asObject(capabilities.sampling)?.tools : capabilities.sampling);
  }
  const modes = method === 'elicitation/create' ? asObject(capabilities.elicitation) : undefined;
  if (!modes) return false;
  // A client that names no mode takes forms.
  return Boolean(params?.mode === 'url' ? modes.url : modes.form || !modes.url);
}

export const cannotAsk = ({ method }: RpcNotification) =>
  rpcError(RPC.methodNotFound, `The client has not declared the capability for ${method}.`);

export const NOT_ANSWERED = rpcError(RPC.internalError, 'The client did not answer.');
