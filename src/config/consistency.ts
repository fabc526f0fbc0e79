import type { Problem } from './problems.js';
import type { Settings } from './schema.js';
import { suggest } from './spelling.js';
import { isLoopback } from './values.js';

/** Mistakes that lie between sections. A section that is faulty in itself is given as its default. */
export function* conflicts(settings: Settings, authenticated: boolean): Generator<Problem> {
  const { listen, auth, admin, plans, orgs } = settings;
  if (!isLoopback(listen.host) && !authenticated) {
    yield {
      path: ['listen', 'host'],
      message: 'Other machines can reach this host. Add `auth`, or `auth: none` to admit everyone.',
    };
  }

  const seen = new Map<string, number>();
  for (const [index, { sha256 }] of (typeof auth === 'object' ? auth.tokens : []).entries()) {
    const path = ['auth', 'tokens', index];
    if (seen.has(sha256)) yield { path, message: `The same token as auth.tokens[${seen.get(sha256)}].` };
    else seen.set(sha256, index);
    if (sha256 === admin?.sha256) yield { path, message: "A caller's token cannot also be the `admin` token." };
  }

  const planNames = Object.keys(plans);
  for (const [org, { plan }] of Object.entries(orgs)) {
    if (plan === undefined || planNames.length === 0 || Object.hasOwn(plans, plan)) continue;
    yield { path: ['orgs', org, 'plan'], message: `Not one of \`plans\`. ${suggest(plan, planNames)}` };
  }
}

/** Settings that are valid, but unlikely to do what was meant. */
export function* doubts({ auth, orgs, plans }: Settings, applicationAuthenticates: boolean): Generator<Problem> {
  if (Object.keys(plans).length === 0 && Object.values(orgs).some((org) => org.plan)) {
    yield { path: ['orgs'], message: 'There are no `plans`, so a `plan` grants no features.' };
  }
  if (typeof auth !== 'object') return;
  if (auth.tokens.length === 0 && !auth.jwt && !applicationAuthenticates) {
    yield { path: ['auth', 'tokens'], message: 'There are no tokens, so every call is refused.' };
  }
  const unscoped = auth.tokens.findIndex((token) => token.scopes.length === 0);
  if (unscoped >= 0) {
    yield {
      path: ['auth', 'tokens', unscoped],
      message: 'With no `scopes`, it can call only tools that require none.',
    };
  }
  const jwks = auth.jwt && new URL(auth.jwt.jwks);
  if (jwks?.protocol === 'http:' && !isLoopback(jwks.hostname)) {
    yield { path: ['auth', 'jwt', 'jwks'], message: 'Keys fetched without https can be replaced on the way.' };
  }
}
