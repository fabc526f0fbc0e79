import type { Failure } from '../errors/failure.js';

/** Who is calling. It is resolved from the bearer token on every request. */
export interface Caller {
  /** The same for every token of one (organisation, subject), and different for any other pair. */
  readonly id: string;
  readonly subject: string;
  readonly org?: string;
  /** With every implied scope added. `all` for the anonymous caller. */
  readonly scopes: ReadonlySet<string> | 'all';
  readonly readOnly: boolean;
  /** Tells tokens apart without revealing them. */
  readonly tokenId: string;
  /** Whether the caller can ask an authorisation server for more scopes. */
  readonly canStepUp: boolean;
}

/** What an application's own `authenticate` returns. */
export interface Identity {
  readonly subject: string;
  readonly org?: string;
  readonly scopes?: readonly string[];
  readonly readOnly?: boolean;
}

/** Returns nothing for a token that it does not know. It may throw a `BelayError`, such as `AUTH_EXPIRED`. */
export type Authenticate = (token: string) => Identity | undefined | null | Promise<Identity | undefined | null>;

export type Authentication = { readonly caller: Caller } | { readonly failure: Failure };

export interface Authenticator {
  /** False when every request is the one anonymous caller's. */
  readonly required: boolean;
  /** Never throws, and answers at once where it can. */
  authenticate(authorization: string | undefined): Authentication | Promise<Authentication>;
  /** The `WWW-Authenticate` value for a 401 or a scope's 403. `baseUrl` has no trailing slash. */
  challenge(failure: Failure, baseUrl: string): string;
  /** The RFC 9728 document, where there is an issuer to name. */
  readonly metadata?: Readonly<Record<string, unknown>>;
}

export const ANONYMOUS: Caller = {
  id: 'anonymous',
  subject: 'anonymous',
  scopes: 'all',
  readOnly: false,
  tokenId: 'anonymous',
  canStepUp: false,
};
