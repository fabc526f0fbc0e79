import { BelayError } from './belay-error.js';

/** Another server's failure, as the client reports it. */
export abstract class RemoteError extends BelayError {
  override get remote(): boolean {
    return true;
  }
}

/** The token is missing, invalid or expired. */
export class AuthError extends RemoteError {}

/** The token lacks a scope. */
export class ScopeError extends RemoteError {}

/** The caller or its organisation may not do this. */
export class PermissionError extends RemoteError {}

/** A rate limit was reached. */
export class RateLimitError extends RemoteError {}

/** The network or a proxy failed, not the MCP server. */
export class TransportError extends RemoteError {}

/** Any other failure of a call. */
export class ToolError extends RemoteError {}
