import { z } from 'zod';
import { duration } from './units.js';
import { anyText, choice, either, flag, integer, matching, name, rule, section, webUrl } from './values.js';

const breaker = section({
  failures: integer(1).prefault(5).describe('How many failed connections or crashes in a row open it.'),
  cooldown: duration.prefault('5s').describe('How long it stays open.'),
});

const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Not a valid header name.');
const headerValue = matching('text', 'one line of Latin-1 text', /^[\t -~\xa0-\xff]*$/);

const keys = section({
  type: choice('stdio', 'http', 'sse')
    .optional()
    .describe('Follows from `command` or `url`. `http` falls back to HTTP+SSE by itself; `sse` starts there.'),
  command: name.optional().describe('The program to start. No shell is involved.'),
  args: z.array(anyText).optional().describe("The program's arguments."),
  env: z
    .record(z.string().regex(/^[^=\0]+$/, 'Not a valid variable name.'), anyText)
    .optional()
    .describe('Variables for the program, which otherwise gets only a minimal environment.'),
  envFile: name.optional().describe('A file of `NAME=value` lines, applied beneath `env`.'),
  cwd: name.optional().describe("Where the program runs. If unset, the config file's folder."),
  url: webUrl.optional().describe('The endpoint of an HTTP server.'),
  headers: z.record(headerName, headerValue).optional().describe('Sent with every request to `url`.'),
  enabled: flag.prefault(true).describe('False leaves the server out.'),
  prefix: either(
    'text, or false for none',
    z.literal(false).transform(() => ''),
    matching('text', 'letters, digits, _, - and . only', /^[\w.-]*$/),
  )
    .optional()
    .describe('Tools are named `<prefix>_<tool>`. If unset, the name of the server when there are several.'),
  isolation: choice('caller', 'shared')
    .optional()
    .describe('`caller` gives each caller its own process or session. If unset, `caller` with `auth`, else `shared`.'),
  maxInstances: integer(1).prefault(100).describe('Under `isolation: caller`, how many callers have one at once.'),
  idle: duration.prefault('10min').describe('Under `isolation: caller`, how long an unused one is kept.'),
  concurrency: integer(1).optional().describe('How many calls run at once, across its tools. If unset, no limit.'),
  queue: integer(0).prefault(100).describe('How many calls may wait for a `concurrency` slot.'),
  breaker: either('off, or { failures, cooldown }', z.literal(['off', false]), breaker)
    .prefault({})
    .describe('While open, it refuses calls at once instead of trying a server that is down.'),
  roots: flag.prefault(false).describe("Relays callers' roots. Some servers widen their access to match them."),
  startTimeout: duration.prefault('60s').describe('How long starting and the handshake may take.'),
  failureWhen: z
    .record(z.string(), either('text, a number, true or false', z.string(), z.number(), z.boolean()))
    .refine((members) => Object.keys(members).length > 0, 'Name at least one member.')
    .optional()
    .describe('A success whose text is a JSON object with these members is a failure, such as `{ object: error }`.'),
});

export type ServerEntry = z.output<typeof keys>;

export const SERVER_KEYS = Object.keys(keys.shape);

const needs = (key: keyof ServerEntry, other: 'command' | 'url') =>
  rule<ServerEntry>(
    (server) =>
      server[key] === undefined || server[other === 'url' ? 'command' : 'url'] === undefined || other in server,
    `Applies only to a server with a \`${other}\`.`,
    key,
  );

export const serverSchema = keys.check(
  rule<ServerEntry>((server) => !(server.command && server.url), 'Give `command` or `url`, not both.'),
  rule<ServerEntry>((server) => server.type !== 'stdio' || !server.url, 'A `url` is http or sse.', 'type'),
  rule<ServerEntry>(
    (server) => !(server.type === 'http' || server.type === 'sse') || !server.command,
    'A `command` is stdio.',
    'type',
  ),
  ...(['args', 'env', 'envFile', 'cwd'] as const).map((key) => needs(key, 'command')),
  needs('headers', 'url'),
);
