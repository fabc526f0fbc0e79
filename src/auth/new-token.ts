import { randomBytes } from 'node:crypto';
import { tokenSchema } from '../config/auth-schema.js';
import { parseWith } from '../config/parse.js';
import { DEFAULT_SCOPES } from '../config/schema.js';
import { readDuration, readMoment } from '../config/units.js';
import { Refusal } from '../config/values.js';
import { sha256 } from '../runtime/sha256.js';

export interface TokenRequest {
  readonly subject?: string;
  readonly org?: string;
  /** Each may hold several, between commas or spaces. */
  readonly scopes?: readonly string[];
  readonly readOnly?: boolean;
  /** A duration from now, or a date. */
  readonly expires?: string;
  readonly admin?: boolean;
}

/** A random token, and its entry for `auth.tokens` or `admin`. */
export function newToken({ admin, ...request }: TokenRequest, now: number) {
  const token = `belay_${randomBytes(32).toString('base64url')}`;
  const digest = sha256(token);
  if (admin) return { token, entry: { sha256: digest } };
  const { read, write } = DEFAULT_SCOPES;
  const entry = {
    sha256: digest,
    // A fixed default would make strangers one caller, who share keys and processes.
    subject: request.subject ?? `caller-${digest.slice(0, 8)}`,
    org: request.org,
    scopes:
      request.scopes?.flatMap((list) => list.match(/[^\s,]+/g) ?? []) ?? (request.readOnly ? [read] : [read, write]),
    readOnly: request.readOnly,
    expires: request.expires === undefined ? undefined : expiry(request.expires, now),
  };
  parseWith(tokenSchema, entry);
  return { token, entry };
}

function expiry(text: string, now: number): string {
  const lifetime = readDuration(text);
  const at = lifetime === undefined ? readMoment(text) : now + lifetime;
  if (at instanceof Refusal) throw new Error(`--expires: ${at.reason}`);
  if (at === undefined) throw new Error('--expires: Expected a duration such as 90d, or a date such as 2030-01-31.');
  if (at <= now) throw new Error('--expires: That time has passed.');
  return new Date(at).toISOString();
}
