import type { Caller, Identity } from './caller.js';

/** `digest` is the SHA-256 of the token. */
export type CallerFactory = (identity: Identity, digest: string, canStepUp?: boolean) => Caller;

export function callerFactory(implies: ReadonlyMap<string, readonly string[]>): CallerFactory {
  return ({ subject, org, scopes = [], readOnly }, digest, canStepUp = false) => {
    const granted = new Set(scopes);
    // A set's iterator also visits what is added on the way, once each, so chains and cycles both end.
    for (const scope of granted) for (const implied of implies.get(scope) ?? []) granted.add(implied);
    return {
      id: JSON.stringify([org ?? null, subject]),
      subject,
      org,
      scopes: granted,
      readOnly: Boolean(readOnly),
      tokenId: digest.slice(0, 16),
      canStepUp,
    };
  };
}

/** A subject or an organisation as text. Databases and issuers often number them. */
export function identifier(value: unknown): string | undefined {
  if (Number.isSafeInteger(value) || typeof value === 'bigint') return String(value);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Scopes come as a list, or as one string with spaces between them. */
export function scopeList(value: unknown): string[] {
  if (typeof value === 'string') return value.split(' ').filter(Boolean);
  return Array.isArray(value) ? value.filter((scope) => typeof scope === 'string') : [];
}
