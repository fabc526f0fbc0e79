export { decodeFailure } from '../dialects/decode.js';
export { BelayError, isBelayError } from '../errors/belay-error.js';
export type { AnyCode, Code, Effect } from '../errors/codes.js';
export {
  AuthError,
  PermissionError,
  RateLimitError,
  ScopeError,
  ToolError,
  TransportError,
} from '../errors/remote-errors.js';
export type { ToolDescription } from '../protocol/messages.js';
export { BelayClient, connect } from './client.js';
export type { CallOptions, CallToolResult, ClientOptions, Command, KnownTool, RetryEvent, Target } from './options.js';
export { resultValue } from './result-value.js';
