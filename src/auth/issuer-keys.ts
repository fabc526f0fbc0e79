import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';

/** How long a key that the issuer has withdrawn may still be accepted. */
const TRUST_MS = 5 * 60_000;
/** The least time between two fetches, however many tokens name an unknown key. */
const PAUSE_MS = 1000;

export class KeysUnavailable extends Error {}

/** An issuer's public keys. jose fetches and picks them; when to fetch is decided here, on Belay's clock. */
export function issuerKeys(url: string, clock: Clock, logger: Logger) {
  const keys = createRemoteJWKSet(new URL(url), { cacheMaxAge: Infinity, cooldownDuration: Infinity });
  let trustedUntil = -Infinity;
  let pausedUntil = -Infinity;
  let latest: Promise<void> | undefined;

  async function fetchKeys(): Promise<void> {
    pausedUntil = Infinity;
    try {
      await keys.reload();
      trustedUntil = clock.now() + TRUST_MS;
    } catch (error) {
      logger.warn({ err: error, issuer: new URL(url).host }, "Cannot fetch the issuer's keys");
      throw new KeysUnavailable();
    } finally {
      pausedUntil = clock.now() + PAUSE_MS;
    }
  }

  function refresh(): Promise<void> | undefined {
    if (clock.now() >= pausedUntil) latest = fetchKeys();
    return latest;
  }

  const find: JWTVerifyGetKey = async (header, token) => {
    if (clock.now() >= trustedUntil) await refresh();
    try {
      return await keys(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      await refresh();
      return keys(header, token);
    }
  };
  return { find, trustedUntil: () => trustedUntil };
}
