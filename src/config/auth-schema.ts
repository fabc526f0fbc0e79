import { z } from 'zod';
import { sha256 } from '../runtime/sha256.js';
import type { AuthConfig } from './types.js';
import { moment } from './units.js';
import { either, flag, matching, name, rule, scope, section, webUrl } from './values.js';

const secretKeys = {
  token: matching('text', 'a token of printable ASCII with no spaces, and no "Bearer" before it', /^[!-~]+$/)
    .optional()
    .describe('The bearer token, usually as `${VAR}`.'),
  sha256: matching('text', '64 hexadecimal digits, as `belay token create` prints them', /^[\da-f]{64}$/i)
    .optional()
    .describe("The token's hash, in place of `token`. It keeps the secret out of the file."),
};

interface Secret {
  token?: string;
  sha256?: string;
}

const oneSecret = rule<Secret>(
  (secret) => (secret.token === undefined) !== (secret.sha256 === undefined),
  'Give either `token` or `sha256`.',
);

const digestOf = (secret: Secret) => secret.sha256?.toLowerCase() ?? sha256(secret.token ?? '');

export const adminSchema = section(secretKeys)
  .check(oneSecret)
  .transform((secret) => ({ sha256: digestOf(secret) }));

export const tokenSchema = section({
  ...secretKeys,
  subject: name.describe('Who holds the token. Tokens with the same `org` and `subject` are one caller.'),
  org: name.optional().describe("The holder's organisation."),
  scopes: z.array(scope).prefault([]).describe('What the token may do.'),
  readOnly: flag.prefault(false).describe('True refuses every write, whatever the scopes.'),
  expires: moment.optional().describe('When the token stops working.'),
})
  .check(oneSecret)
  .transform((entry): AuthConfig['tokens'][number] => ({
    sha256: digestOf(entry),
    subject: entry.subject,
    org: entry.org,
    scopes: entry.scopes,
    readOnly: entry.readOnly,
    expiresAt: entry.expires,
  }));

const jwt = section({
  issuer: name.describe('Must equal the `iss` claim exactly.'),
  audience: name.describe("Must be in the `aud` claim. Use this server's public `/mcp` URL."),
  jwks: webUrl.describe("Where the issuer's public keys are."),
  claims: section({
    org: name.optional().describe('The claim that names the organisation. A token without it is refused.'),
    readOnly: name.optional().describe('A claim that makes the token read-only, unless it is absent, false or empty.'),
  })
    .prefault({})
    .describe('Claims with a meaning for Belay. `a.b` reaches into a nested claim.'),
});

const methods = section({
  // Deleting the last token's line leaves null, and must revoke it.
  tokens: z.array(tokenSchema).nullish().describe('Static bearer tokens. An empty list admits nobody.'),
  jwt: jwt.optional().describe('Accepts JWTs that one issuer signed with an asymmetric key.'),
})
  .check(
    rule<{ tokens?: unknown; jwt?: unknown }>(
      (auth) => auth.tokens !== undefined || auth.jwt !== undefined,
      'Give `tokens` or `jwt`. To admit everyone, write `auth: none`.',
    ),
  )
  .transform(({ tokens, jwt }): AuthConfig => ({ tokens: tokens ?? [], jwt }));

export const authSchema = either(
  '`tokens` or `jwt` beneath it, or `none` to admit everyone',
  z.literal('none'),
  methods,
);
