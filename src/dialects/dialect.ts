import type { Envelope, Failure } from '../errors/failure.js';
import type { JsonObject } from '../protocol/json.js';
import type { Answer, Era } from '../protocol/messages.js';

export type DialectName = 'belay' | 'autociso' | 'aeris' | 'revspire';

/** A failure, with all that a dialect needs to write it. */
export interface Report {
  readonly envelope: Envelope;
  /**
   * `request`: refused before it was routed (Origin, Host, token, size, too many calls or sessions), so there may be no
   * request id. `tool`: a `tools/call`. `relay`: any other method, which has no `isError` result.
   */
  readonly stage: 'request' | 'tool' | 'relay';
  readonly era: Era;
  /** False on stdio, in a batch and once a stream has begun. */
  readonly canSetStatus: boolean;
  /** Belay's scope guard refused a caller who can ask an authorisation server for more. */
  readonly canStepUp: boolean;
  /** The call was a write with an idempotency key. */
  readonly keyed: boolean;
  /** The upstream's own `isError` result or JSON-RPC error, when the failure is its. */
  readonly upstream?: Answer;
  /** The tool is listed with an output schema. */
  readonly hasOutputSchema?: boolean;
}

/**
 * A JSON-RPC answer, or a vendor's object as the whole HTTP body (only where `canSetStatus`). The edge adds the id,
 * `resultType`, `belay/replayed`, and the `Retry-After` and `WWW-Authenticate` headers.
 */
export type Encoded = { readonly status: number } & (Answer | { readonly body: JsonObject });

export interface Dialect {
  readonly name: DialectName;
  encode(report: Report): Encoded;
}

/** Another server's failure, with what it said about the request. */
export interface Decoded extends Failure {
  /** The server's own spelling of the code. */
  readonly wireCode?: string;
  readonly requestId?: string;
  readonly tool?: string;
  readonly docsUrl?: string;
}
