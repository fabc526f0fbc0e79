import type { ExactNumber, JsonObject } from './json.js';

/** `modern` is MCP 2026-07-28. `legacy` is every revision with an `initialize` handshake. */
export type Era = 'modern' | 'legacy';

export const MODERN_VERSION = '2026-07-28';
/** Newest first. */
export const LEGACY_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const;

export type RequestId = string | number | ExactNumber;

export interface RpcRequest {
  readonly id: RequestId;
  readonly method: string;
  readonly params?: JsonObject;
}

export interface RpcNotification {
  readonly method: string;
  readonly params?: JsonObject;
}

export interface RpcError {
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

/** What a response says, without its id. */
export type Answer = { readonly result: JsonObject } | { readonly error: RpcError };

export const RPC = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  sessionNotFound: -32001,
  legacyResourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  legacyUrlElicitation: -32042,
  /** Belay's own failures. The specification keeps -32768 to -32000 for itself. */
  belay: -31000,
} as const;

/** Keys of `_meta`. */
export const META = {
  protocolVersion: 'io.modelcontextprotocol/protocolVersion',
  clientCapabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
  key: 'belay/idempotency-key',
  error: 'belay/error',
  replayed: 'belay/replayed',
  policy: 'belay/policy',
} as const;

/** The argument that may carry an idempotency key. */
export const KEY_ARGUMENT = 'idempotency_key';

export interface ToolDescription extends JsonObject {
  name: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
  _meta?: JsonObject;
}

export type Kind = 'read' | 'write';
export type IdempotencyMode = 'optional' | 'required' | 'derive' | 'off';

/** A listed tool's `_meta["belay/policy"]`. */
export interface AdvertisedPolicy {
  readonly kind: Kind;
  readonly scopes: readonly string[];
  readonly feature?: string;
  /** `off` for reads. */
  readonly idempotency: IdempotencyMode;
  /** Whether keys outlive the server's process. */
  readonly durable: boolean;
  readonly timeoutMs: number;
  /** How far progress can extend the timeout. */
  readonly maxTimeoutMs: number;
  readonly rateLimit?: { readonly limit: number; readonly windowMs: number; readonly per: string };
}

/** The extension that Belay neither advertises nor forwards. */
export const TASKS = 'io.modelcontextprotocol/tasks';
