import { isIP } from 'node:net';
import type { Config } from '../config/types.js';
import { isLoopback } from '../config/values.js';
import { type Failure, failure } from '../errors/failure.js';

const FOREIGN_HOST = failure('NOT_PERMITTED', 'This Host is not served here. List it in allowedHosts.', {
  details: { reason: 'FOREIGN_HOST' },
});
const FOREIGN_ORIGIN = failure('NOT_PERMITTED', 'This Origin may not call. List it in allowedOrigins.', {
  details: { reason: 'FOREIGN_ORIGIN' },
});

/** What follows from a `Host` header. */
export interface Site {
  readonly host: string;
  readonly config: Config;
  /** A name that nobody else can point at this machine. */
  readonly trusted: boolean;
  readonly url: URL | null;
  /** The base of links. */
  readonly baseUrl: string;
}

export function siteOf(host: string, config: Config): Site {
  const { allowedHosts, publicUrl, listen } = config;
  const url = /^[\w.:[\]-]+$/.test(host) ? URL.parse(`http://${host}`) : null;
  const name = url?.hostname ?? '';
  const listed =
    allowedHosts.includes(name) ||
    allowedHosts.includes(host.toLowerCase()) ||
    name === URL.parse(publicUrl ?? '')?.hostname;
  return {
    host,
    config,
    url,
    trusted: isLoopback(name) || listed,
    baseUrl: publicUrl ?? url?.origin ?? `http://localhost:${listen.port}`,
  };
}

/** Keeps web pages from calling through their visitors' browsers, by a request across sites or by DNS rebinding. */
export function foreign(
  site: Site,
  origin: string | undefined,
  onLoopback: boolean,
  authenticated: boolean,
): Failure | undefined {
  if (onLoopback && !site.trusted) return FOREIGN_HOST;
  if (origin === undefined || site.config.allowedOrigins.includes(origin)) return undefined;
  const from = URL.parse(origin);
  const own = site.url;
  if (!from || !own) return FOREIGN_ORIGIN;
  if (from.origin === URL.parse(site.baseUrl)?.origin && site.config.publicUrl) return undefined;
  // A rebound name looks like this same site, so it counts only where a page could do nothing without a token.
  const same =
    from.host === own.host && (site.trusted || authenticated || isIP(own.hostname.replace(/^\[|\]$/g, '')) !== 0);
  return same || (isLoopback(from.hostname) && isLoopback(own.hostname) && from.port === own.port)
    ? undefined
    : FOREIGN_ORIGIN;
}
