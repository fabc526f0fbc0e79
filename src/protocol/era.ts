import { decodeHeader, type Headers, header, mirroredName } from './headers.js';
import { asObject, isObject, type JsonObject } from './json.js';
import {
  type Era,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  type RequestId,
  RPC,
  type RpcError,
  type RpcRequest,
} from './messages.js';

/** A request that breaks the protocol, which no dialect rewrites. */
export const badRequest = (
  id: RequestId | undefined,
  error: RpcError,
  status = 400,
): { status: number; body: JsonObject } => ({
  status,
  body: { jsonrpc: '2.0', id: id ?? null, error },
});

export const mismatch = (name: string): RpcError => ({
  code: RPC.headerMismatch,
  message: `The header ${name} is missing, or does not say what the body says.`,
});

const lacks = (key: string): RpcError => ({ code: RPC.invalidParams, message: `The request's _meta lacks ${key}.` });

const unsupported = (requested: unknown): RpcError => ({
  code: RPC.unsupportedVersion,
  message: 'That protocol version is not supported.',
  data: { supported: [MODERN_VERSION], requested },
});

const isLegacy = (version: unknown) => (LEGACY_VERSIONS as readonly unknown[]).includes(version);

/** The era that a request belongs to, or what is wrong with it. Over stdio there are no headers. */
export function eraOf({ method, params }: RpcRequest, headers: Headers | undefined): Era | RpcError {
  const meta = asObject(params?._meta);
  const claimed = meta?.[META.protocolVersion];
  const sent = headers && header(headers, 'mcp-protocol-version');
  if (claimed === undefined) {
    if (sent === MODERN_VERSION) return lacks(META.protocolVersion);
    return sent === undefined || isLegacy(sent) || method === 'initialize' ? 'legacy' : unsupported(sent);
  }
  if (headers && sent !== claimed) return mismatch('MCP-Protocol-Version');
  if (claimed !== MODERN_VERSION) return unsupported(claimed);
  if (!isObject(meta?.[META.clientCapabilities])) return lacks(META.clientCapabilities);
  if (!headers) return 'modern';
  if (header(headers, 'mcp-method') !== method) return mismatch('Mcp-Method');
  const name = mirroredName(method, params);
  const sentName = header(headers, 'mcp-name');
  return name === undefined || (sentName !== undefined && decodeHeader(sentName) === name)
    ? 'modern'
    : mismatch('Mcp-Name');
}
