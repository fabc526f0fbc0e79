import { decodeJwt, errors, type JWTPayload, type JWTVerifyOptions, jwtVerify } from 'jose';
import type { AuthConfig } from '../config/types.js';
import type { Failure } from '../errors/failure.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Identity } from './caller.js';
import { identifier, scopeList } from './callers.js';
import { issuerKeys, KeysUnavailable } from './issuer-keys.js';
import { EXPIRED, KEYS_UNAVAILABLE, unauthenticated } from './refusals.js';

type JwtConfig = NonNullable<AuthConfig['jwt']>;

/** `until` is when the token must be checked again. */
type Verdict = { readonly identity: Identity; readonly until: number } | { readonly failure: Failure };

/** Answers undefined for a token that does not claim to be this issuer's. */
export type JwtVerifier = (token: string) => Promise<Verdict | undefined>;

/** With a symmetric algorithm, the public key could sign. */
const ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');

/** An issuer whose clock is ahead makes tokens that are not valid yet. Expiry gets no such allowance. */
const SKEW_SECONDS = 30;

export function jwtVerifier(config: JwtConfig, clock: Clock, logger: Logger): JwtVerifier {
  const { issuer, audience } = config;
  const keys = issuerKeys(config.jwks, clock, logger);

  async function verify(token: string): Promise<JWTPayload> {
    const options: JWTVerifyOptions = {
      issuer,
      audience,
      algorithms: ALGORITHMS,
      requiredClaims: ['exp'],
      currentDate: new Date(clock.now()),
      clockTolerance: SKEW_SECONDS,
    };
    try {
      return (await jwtVerify(token, keys.find, options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // The token names no key, so any of the issuer's may have signed it.
      for await (const key of error) {
        try {
          return (await jwtVerify(token, key, options)).payload;
        } catch (next) {
          if (!(next instanceof errors.JWSSignatureVerificationFailed)) throw next;
        }
      }
      throw error;
    }
  }

  return async (token) => {
    if (claimedIssuer(token) !== issuer) return undefined;
    try {
      const payload = await verify(token);
      const expiresAt = Number(payload.exp) * 1000;
      if (clock.now() >= expiresAt) return EXPIRED;
      return identify(payload, config.claims, Math.min(expiresAt, keys.trustedUntil()));
    } catch (error) {
      if (error instanceof KeysUnavailable) return KEYS_UNAVAILABLE;
      if (error instanceof errors.JWTExpired) return EXPIRED;
      if (error instanceof errors.JWTClaimValidationFailed) return badClaim(error.claim);
      return unauthenticated('INVALID_SIGNATURE', "The token is not signed with one of its issuer's keys.");
    }
  };
}

function claimedIssuer(token: string): string | undefined {
  try {
    return decodeJwt(token).iss;
  } catch {
    return undefined;
  }
}

const badClaim = (claim: string) => unauthenticated('INVALID_CLAIM', `The token's ${claim} claim is missing or wrong.`);

/** A name such as `https://example.com/org` is tried whole before it is taken as a path. */
function claimOf(payload: JWTPayload, name: string): unknown {
  const path = Object.hasOwn(payload, name) ? [name] : name.split('.');
  return path.reduce<unknown>((value, key) => (value as JWTPayload | undefined)?.[key], payload);
}

const UNSET: readonly unknown[] = [undefined, null, false, 'false', '', 0];

function identify(payload: JWTPayload, claims: JwtConfig['claims'], until: number): Verdict {
  const subject = identifier(payload.sub);
  if (subject === undefined) return badClaim('sub');
  const org = claims.org && identifier(claimOf(payload, claims.org));
  if (claims.org && org === undefined) return badClaim(claims.org);
  const readOnly = claims.readOnly !== undefined && !UNSET.includes(claimOf(payload, claims.readOnly));
  return { identity: { subject, org, scopes: scopeList(payload.scope ?? payload.scp), readOnly }, until };
}
