import { z } from 'zod';
import { adminSchema, authSchema } from './auth-schema.js';
import { limitSchema, policySchema } from './policy-schema.js';
import { serverSchema } from './server-schema.js';
import { storeSchema } from './store-schema.js';
import { duration, durationOrZero, size } from './units.js';
import { choice, flag, integer, matching, name, Refusal, scalar, scope, section, webUrl } from './values.js';

export const DEFAULT_SCOPES = { read: 'tools:read', write: 'tools:write' };

const organisation = section({
  plan: name.optional().describe('One of `plans`.'),
  features: z.array(name).optional().describe("Features beyond its plan's."),
  suspended: flag.optional().describe('True refuses all its calls.'),
  writes: flag.optional().describe('False refuses its writes.'),
});

const origin = scalar('origin', 'an origin, such as https://app.example.com', (text) => {
  const url = URL.parse(text);
  if (text.includes('*')) return new Refusal('Wildcards are not supported. List each origin.');
  return url?.host && url.pathname.length <= 1 ? `${url.protocol}//${url.host}` : undefined;
});

const host = matching('host', 'a host name, such as mcp.example.com', /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i);

const address = scalar('host', 'a host name or an IP address, with no scheme or port', (text) => {
  const bare = text.trim().replace(/^\[(.*)\]$/, '$1');
  return /^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*(%\w+)?)$/i.test(bare) ? bare : undefined;
});

const toolPattern = z.string().regex(/^[^[\]{}]+$/, 'A pattern may use * and ?, but not brackets or braces.');

/** The config as people write it. The JSON Schema and the reference are made from this. */
export const configSchema = section({
  $schema: z.string().optional().describe('For editors. Belay ignores it.'),
  listen: section({
    host: address.prefault('127.0.0.1').describe('Any host but loopback needs `auth`, or an explicit `auth: none`.'),
    port: integer(0, 65535).prefault(7420).describe('0 picks a free port.'),
  })
    .prefault({})
    .describe('Where Belay serves HTTP.'),
  store: storeSchema
    .prefault({})
    .describe('Where keys, results and audit records are kept. If unset, `belay.db` beside the config file.'),
  dialect: choice('belay', 'autociso', 'aeris', 'revspire').prefault('belay').describe('How failures are written.'),
  servers: z
    .record(z.string().min(1, 'A server needs a name.'), serverSchema)
    .prefault({})
    .describe("The servers behind Belay. Idempotency keys are scoped to a server's name."),
  auth: authSchema.optional().describe('Who may call. Without it, one anonymous caller has every scope.'),
  scopes: section({
    read: scope.prefault(DEFAULT_SCOPES.read).describe('What reads, resources and prompts require.'),
    write: scope.prefault(DEFAULT_SCOPES.write).describe('What writes require.'),
    implies: z.record(z.string(), z.array(scope)).prefault({}).describe('Scopes that grant others, at any depth.'),
  })
    .prefault({})
    .describe('The default scopes, and their equivalents.'),
  plans: z.record(z.string(), z.array(name)).prefault({}).describe("Each plan's features."),
  orgs: z
    .record(z.string(), organisation)
    .prefault({})
    .describe('Organisations. One that is not listed is active and has no features.'),
  limits: z.array(limitSchema).prefault([]).describe('Rate limits across all tools.'),
  defaults: policySchema.prefault({}).describe('Policy for every tool.'),
  tools: z.record(toolPattern, policySchema).prefault({}).describe('Policy by exposed name, or by glob with * and ?.'),
  allowedOrigins: z.array(origin).prefault([]).describe('Foreign browser origins that may call.'),
  allowedHosts: z
    .array(host.transform((text) => text.toLowerCase()))
    .prefault([])
    .describe('Other `Host` values to accept on loopback, such as the one that a proxy passes on.'),
  publicUrl: webUrl
    .refine((url) => !/[?#]/.test(url), 'A base URL has no query or fragment.')
    .transform((url) => url.replace(/\/$/, ''))
    .optional()
    .describe('The address that callers see, without `/mcp`. It is the base of `docsUrl` and of challenges.'),
  maxRequest: size.prefault('8MiB').describe('A larger request is refused.'),
  maxCalls: integer(1).prefault(2000).describe('Requests in flight, past which more are refused at once.'),
  sessions: section({
    idle: duration.prefault('30min').describe('How long an unused one is kept.'),
    max: integer(1).prefault(10_000).describe('How many are kept at once.'),
  })
    .prefault({})
    .describe('Sessions of 2025 clients, listening streams and calls that wait for input.'),
  drain: durationOrZero.prefault('30s').describe('How long shutdown waits for running calls.'),
  admin: adminSchema.optional().describe("The credential for the console and metrics. Callers' tokens never grant it."),
  log: section({
    level: choice('debug', 'info', 'warn', 'error', 'silent').prefault('info').describe('The least that is logged.'),
  })
    .prefault({})
    .describe('The log, which goes to standard error.'),
  audit: section({ retention: duration.prefault('30d').describe('How long records are kept.') })
    .prefault({})
    .describe('The audit trail.'),
});

export type Settings = z.output<typeof configSchema>;

export const TOP_LEVEL_KEYS = Object.keys(configSchema.shape);

/** Sections that may stand empty, as they do once their lines are commented out. `auth` must never be one. */
export const MAY_BE_EMPTY = new Set(
  'listen servers scopes plans orgs limits defaults tools allowedOrigins allowedHosts sessions log audit'.split(' '),
);
