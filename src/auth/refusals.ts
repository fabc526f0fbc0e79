import { failure } from '../errors/failure.js';

export const unauthenticated = (reason: string, message: string) => ({
  failure: failure('AUTH_REQUIRED', message, { details: { reason } }),
});

export const NO_TOKEN = unauthenticated('NO_TOKEN', 'The request has no bearer token.');
export const UNKNOWN_TOKEN = unauthenticated('UNKNOWN_TOKEN', 'The bearer token is not valid.');
export const EXPIRED = { failure: failure('AUTH_EXPIRED') };

/** Not a 401, which would make the caller throw away a token that may be good. */
export const KEYS_UNAVAILABLE = {
  failure: failure('UPSTREAM_UNAVAILABLE', "The token cannot be checked now: its issuer's keys are out of reach.", {
    retryAfterMs: 1000,
  }),
};
