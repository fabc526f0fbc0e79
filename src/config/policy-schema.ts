import { z } from 'zod';
import type { PolicySettings, Rate } from './types.js';
import { duration, durationOrZero, RATE, rate, readRate, size } from './units.js';
import { choice, either, flag, integer, name, scalar, scope, section } from './values.js';

export const limitSchema = section({
  rate: rate.describe('The most calls in any span of the window.'),
  per: choice('caller', 'token', 'org').prefault('caller').describe('Whose calls are counted together.'),
}).transform(({ rate, per }): Rate => ({ ...rate, per }));

const rateOrOff = scalar('rate, off', `${RATE}, or off`, (text) =>
  /^(off|false)$/i.test(text.trim()) ? null : readRate(text),
).transform((rate): Rate | null => rate && { ...rate, per: 'caller' });

/** The lowest layer of every tool's policy. */
export const POLICY_DEFAULTS = {
  enabled: true,
  rateLimit: '60/min',
  timeout: '30s',
  maxTimeout: '10min',
  grace: '60s',
  maxResult: '8MiB',
  idempotency: 'optional',
  replay: '24h',
  onUnknown: 'hold',
  queue: 100,
} as const;

const keys = {
  enabled: flag.describe('False hides the tool and refuses calls to it.'),
  kind: choice('read', 'write').describe('If unset, a tool with `readOnlyHint: true` is a read and any other a write.'),
  scopes: z.array(scope).describe('All are required. They replace the default: `scopes.read` or `scopes.write`.'),
  feature: name.describe("The feature that the caller's plan must include."),
  identity: z
    .record(z.string(), choice('org', 'subject'))
    .describe('Arguments that must match the token. An absent one is filled in, and one that differs is refused.'),
  rateLimit: either(`${RATE}, off, or { rate, per }`, rateOrOff, limitSchema).describe(
    'A rolling limit on calls to this tool, for each caller unless `per` says otherwise.',
  ),
  timeout: duration.describe('How long a caller waits. Progress restarts it, and it stops while a person is asked.'),
  maxTimeout: duration.describe('How far progress can extend `timeout`.'),
  grace: durationOrZero.describe('How long a write runs on past its timeout, so that a retry finds the real answer.'),
  maxResult: size.describe('A larger result is refused, never cut short.'),
  idempotency: choice('optional', 'required', 'derive', 'off').describe(
    'Whether a write needs a key. With `derive`, the arguments are the key of a call that has none.',
  ),
  replay: duration.describe('How long a key and its answer are kept. If unset, 10 minutes under `derive`.'),
  replayFailures: flag.describe('False frees a key after an answered failure. If unset, false only for derived keys.'),
  onUnknown: choice('hold', 'rerun').describe('`rerun` frees a key after an unknown outcome, so the write may repeat.'),
  concurrency: integer(1).describe('How many calls to this tool run at once. If unset, there is no limit.'),
  queue: integer(0).describe('How many calls may wait for a `concurrency` slot.'),
};

const FIELDS: Readonly<Record<string, keyof PolicySettings>> = {
  timeout: 'timeoutMs',
  maxTimeout: 'maxTimeoutMs',
  grace: 'graceMs',
  replay: 'replayMs',
  maxResult: 'maxResultBytes',
};

export const policySchema = section(keys)
  .partial()
  .transform(
    (settings): PolicySettings =>
      Object.fromEntries(
        Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : [[FIELDS[key] ?? key, value]])),
      ),
  )
  .meta({ id: 'policy' });
