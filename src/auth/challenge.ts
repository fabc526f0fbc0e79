import type { Config } from '../config/types.js';
import type { Failure } from '../errors/failure.js';
import { NO_TOKEN } from './refusals.js';

/** RFC 6750 allows only these characters in a value, and has no escapes. */
const quoted = (value: string) => `"${value.replace(/[^ !#-[\]-~]/g, '?')}"`;

const LONGEST_DESCRIPTION = 200;

/** The `WWW-Authenticate` value, after RFC 6750 and RFC 9728. */
export function challenge({ auth, scopes }: Config, failure: Failure, baseUrl: string): string {
  const lacksScope = failure.code === 'SCOPE_INSUFFICIENT';
  // A request that tried no token gets no error code.
  const tried = failure.details.reason !== NO_TOKEN.failure.details.reason;
  const fields = {
    error: tried && (lacksScope ? 'insufficient_scope' : 'invalid_token'),
    scope: lacksScope ? failure.details.scope : auth?.jwt && defaultScopes(scopes).join(' '),
    resource_metadata: auth?.jwt && `${baseUrl}/.well-known/oauth-protected-resource/mcp`,
    realm: 'mcp',
    // Last and without `=`, since clients find the fields above by searching the text.
    error_description: tried && failure.message.slice(0, LONGEST_DESCRIPTION).replaceAll('=', ' '),
  };
  const given = Object.entries(fields).flatMap(([name, value]) =>
    typeof value === 'string' ? [`${name}=${quoted(value)}`] : [],
  );
  return `Bearer ${given.join(', ')}`;
}

const defaultScopes = ({ read, write }: Config['scopes']) => [...new Set([read, write])];

/** The RFC 9728 document, where there is an issuer to name. */
export function resourceMetadata({ auth, scopes, publicUrl }: Config): Record<string, unknown> | undefined {
  if (!auth?.jwt) return undefined;
  const { audience, issuer } = auth.jwt;
  return {
    // Clients compare this with the URL that they called, and some issuers' audiences are not URLs.
    resource: publicUrl && !/^https?:/.test(audience) ? `${publicUrl}/mcp` : audience,
    authorization_servers: [issuer],
    scopes_supported: defaultScopes(scopes),
    bearer_methods_supported: ['header'],
  };
}
