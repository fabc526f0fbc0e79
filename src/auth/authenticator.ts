import type { Config } from '../config/types.js';
import { isBelayError } from '../errors/belay-error.js';
import { normalise } from '../errors/normalise.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import { sha256 } from '../runtime/sha256.js';
import { ANONYMOUS, type Authenticate, type Authentication, type Authenticator } from './caller.js';
import { callerFactory, identifier, scopeList } from './callers.js';
import { challenge, resourceMetadata } from './challenge.js';
import type { JwtVerifier } from './jwt.js';
import { EXPIRED, NO_TOKEN, UNKNOWN_TOKEN } from './refusals.js';

export interface AuthenticatorOptions {
  readonly clock: Clock;
  readonly logger: Logger;
  /** Asked, on every request, about a token that the config does not know. */
  readonly authenticate?: Authenticate;
}

const EVERYONE: Authentication = { caller: ANONYMOUS };

/** How many accepted headers are remembered, beyond one for each static token. */
const REMEMBERED = 20_000;

export function createAuthenticator(config: Config, options: AuthenticatorOptions): Authenticator {
  const required = config.auth !== undefined || options.authenticate !== undefined;
  return {
    required,
    authenticate: required ? bearerCheck(config, options) : () => EVERYONE,
    challenge: (failure, baseUrl) => challenge(config, failure, baseUrl),
    metadata: resourceMetadata(config),
  };
}

function bearerCheck(config: Config, options: AuthenticatorOptions): Authenticator['authenticate'] {
  const { clock, logger, authenticate } = options;
  const { tokens = [], jwt } = config.auth ?? {};
  const callerOf = callerFactory(config.scopes.implies);
  const listed = new Map(tokens.map((entry) => [entry.sha256, entry]));
  const accepted = new Map<string, { readonly answer: Authentication; readonly until: number }>();
  let verifier: Promise<JwtVerifier> | undefined;

  function accept(header: string, answer: Authentication, until: number): Authentication {
    if (accepted.size >= REMEMBERED + listed.size) accepted.clear();
    accepted.set(header, { answer, until });
    return answer;
  }

  async function askIssuer(header: string, token: string): Promise<Authentication | undefined> {
    if (!jwt) return undefined;
    verifier ??= import('./jwt.js').then(({ jwtVerifier }) => jwtVerifier(jwt, clock, logger));
    const verdict = await (await verifier)(token);
    if (!verdict || 'failure' in verdict) return verdict;
    // One signature can be spelled several ways, which must not count as several tokens.
    const signed = sha256(token.slice(0, token.lastIndexOf('.')));
    return accept(header, { caller: callerOf(verdict.identity, signed, true) }, verdict.until);
  }

  async function askApplication(token: string, digest: string): Promise<Authentication> {
    const identity = await authenticate?.(token);
    if (!identity) return UNKNOWN_TOKEN;
    const subject = identifier(identity.subject);
    const org = identifier(identity.org);
    if (subject === undefined) throw new TypeError('authenticate() returned no `subject`.');
    if (org === undefined && identity.org) throw new TypeError('authenticate() returned an `org` that is not text.');
    return {
      caller: callerOf({ subject, org, scopes: scopeList(identity.scopes), readOnly: identity.readOnly }, digest),
    };
  }

  async function askOthers(header: string, token: string, digest: string): Promise<Authentication> {
    try {
      return (await askIssuer(header, token)) ?? (await askApplication(token, digest));
    } catch (error) {
      if (!isBelayError(error)) logger.error({ err: error }, 'A token could not be checked');
      return { failure: { ...normalise(error), effect: 'none' } };
    }
  }

  return (header) => {
    if (header === undefined) return NO_TOKEN;
    const known = accepted.get(header);
    if (known && (known.until === Infinity || clock.now() < known.until)) return known.answer;

    const token = /^Bearer +(\S+)$/i.exec(header.trim())?.[1];
    if (token === undefined) return NO_TOKEN;
    const digest = sha256(token);
    const entry = listed.get(digest);
    if (!entry) return jwt || authenticate ? askOthers(header, token, digest) : UNKNOWN_TOKEN;
    const until = entry.expiresAt ?? Infinity;
    return clock.now() < until ? accept(header, { caller: callerOf(entry, digest) }, until) : EXPIRED;
  };
}
