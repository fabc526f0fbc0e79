/** What an attempt changed: nothing, everything it was asked to, or nobody can tell. */
export type Effect = 'none' | 'applied' | 'unknown';

export interface CodeRow {
  /** The HTTP status that describes the failure. */
  readonly status: number;
  /** Whether the condition may clear by itself. A write that may have run is never retryable without a key. */
  readonly retryable: boolean;
  /** The effect of a write that fails this way, unless the failure says otherwise. */
  readonly effect: Effect;
  readonly meaning: string;
  readonly fix: string;
  /** The fields that `details` may hold, each with its description. */
  readonly details: Readonly<Record<string, string>>;
}

const refusal = { retryable: false, effect: 'none' } as const;
const passing = { retryable: true, effect: 'none' } as const;
const server = 'The name of the upstream server.';

/** Every code. Types, error pages, the reference and the Python runtime's tables all come from here. */
export const CODES = {
  AUTH_REQUIRED: {
    status: 401,
    ...refusal,
    meaning: 'The request had no valid bearer token.',
    fix: 'Send a valid token in the Authorization header.',
    details: { reason: 'Why the token was not accepted.' },
  },
  AUTH_EXPIRED: {
    status: 401,
    ...refusal,
    meaning: 'The bearer token has expired.',
    fix: 'Get a new token, then call again.',
    details: {},
  },
  INSUFFICIENT_CREDIT: {
    status: 402,
    ...refusal,
    meaning: 'The account cannot pay for this call.',
    fix: 'Add credit, then call again.',
    details: { required: 'What the call costs.', balance: 'What the account holds.' },
  },
  SCOPE_INSUFFICIENT: {
    status: 403,
    ...refusal,
    meaning: 'The token lacks a scope that the tool requires.',
    fix: 'Get a token with the required scopes.',
    details: { scope: 'All required scopes, separated by spaces.', missing: 'The scopes that the token lacks.' },
  },
  ENTITLEMENT_LOCKED: {
    status: 403,
    ...refusal,
    meaning: "The organisation's plan does not include this tool.",
    fix: 'Change the plan, then list the tools again.',
    details: { feature: 'The feature that the tool requires.' },
  },
  READ_ONLY: {
    status: 403,
    ...refusal,
    meaning: 'The token is read-only and the tool is a write.',
    fix: 'Use a token that may write.',
    details: {},
  },
  NOT_PERMITTED: {
    status: 403,
    ...refusal,
    meaning: 'The caller or its organisation may not do this.',
    fix: 'Ask an administrator for permission.',
    details: { reason: 'The rule that refused the call, such as WRITES_DISABLED or FOREIGN_ORIGIN.' },
  },
  ORG_SUSPENDED: {
    status: 403,
    ...refusal,
    meaning: "The caller's organisation is suspended.",
    fix: 'Ask an administrator to restore the organisation.',
    details: {},
  },
  IDENTITY_MISMATCH: {
    status: 403,
    ...refusal,
    meaning: 'An argument names a user or organisation that is not the one in the token.',
    fix: 'Leave the argument out, or make it match the token.',
    details: { argument: 'The argument that differs from the token.' },
  },
  TOOL_NOT_FOUND: {
    status: 404,
    ...refusal,
    meaning: 'No tool has this name.',
    fix: 'List the tools and use an exact name.',
    details: {},
  },
  NOT_FOUND: {
    status: 404,
    ...refusal,
    meaning: 'Something that the arguments name does not exist.',
    fix: 'Check the identifiers in the arguments.',
    details: { resource: 'What was looked for.' },
  },
  CONFLICT: {
    status: 409,
    ...refusal,
    meaning: "The target's current state rules this change out.",
    fix: 'Read the current state before you decide what to do.',
    details: { state: "The target's current state." },
  },
  IDEMPOTENCY_CONFLICT: {
    status: 409,
    ...refusal,
    meaning: 'This idempotency key was already used with other arguments.',
    fix: 'Send the original arguments to get their answer, or use a new key for a new write.',
    details: {},
  },
  IN_PROGRESS: {
    status: 409,
    retryable: true,
    effect: 'unknown',
    meaning: 'An earlier copy of this write is still running.',
    fix: 'Send the same call again, with the same key, to get its answer.',
    details: {},
  },
  OUTCOME_UNKNOWN: {
    status: 409,
    retryable: false,
    effect: 'unknown',
    meaning: 'The write reached its tool and no answer came back.',
    fix: 'Check whether the change was made before you send it again. An operator can settle it with `belay writes resolve`.',
    details: {
      server,
      exitCode: 'The exit code or signal, if the upstream process ended.',
      status: 'The HTTP status, if the upstream sent one.',
      excerpt: 'The start of an answer that was not MCP.',
    },
  },
  REQUEST_TOO_LARGE: {
    status: 413,
    ...refusal,
    meaning: 'The request is over the size limit.',
    fix: 'Send less in one call.',
    details: { limit: 'The limit in bytes.' },
  },
  INVALID_INPUT: {
    status: 422,
    ...refusal,
    meaning: 'The arguments are not what the tool accepts.',
    fix: 'Correct the arguments, then call again.',
    details: { issues: 'A list of { path, message }, one for each fault found.' },
  },
  IDEMPOTENCY_REQUIRED: {
    status: 422,
    ...refusal,
    meaning: 'This write needs an idempotency key and had none.',
    fix: 'Add a unique `idempotency_key` argument, and reuse it when you retry.',
    details: {},
  },
  RESULT_TOO_LARGE: {
    status: 422,
    retryable: false,
    effect: 'applied',
    meaning: 'The tool answered with more than the size limit.',
    fix: 'Ask for less: narrow the query or use pages.',
    details: { limit: 'The limit in bytes.' },
  },
  TOOL_FAILED: {
    status: 422,
    retryable: false,
    effect: 'unknown',
    meaning: 'The tool reported a failure, and nothing more is known about it.',
    fix: "Read the tool's own message.",
    details: {},
  },
  CONNECTION_EXPIRED: {
    status: 424,
    ...refusal,
    meaning: "A service behind this server refused the server's own credential.",
    fix: "Reconnect that service or renew its credential. The caller's token is not at fault.",
    details: { server, status: 'The HTTP status that the service sent.' },
  },
  RATE_LIMITED: {
    status: 429,
    ...passing,
    meaning: 'A rate limit was reached.',
    fix: 'Wait for the time given, then call again.',
    details: {
      level: 'Whose limit it was: tool, global (a `limits` entry) or upstream.',
      limit: 'The number of calls that the window admits.',
      windowMs: 'The length of the window.',
      per: 'What the limit counts by: caller, token or org.',
    },
  },
  INTERNAL: {
    status: 500,
    retryable: true,
    effect: 'unknown',
    meaning: 'The server met an unexpected fault.',
    fix: "Give the request id to the server's operator, whose log has the cause.",
    details: {},
  },
  UPSTREAM_UNAVAILABLE: {
    status: 502,
    ...passing,
    meaning: 'The server behind the tool could not be reached.',
    fix: 'Call again after a pause. If it persists, check that server.',
    details: {
      server,
      exitCode: 'The exit code or signal, if the upstream process ended.',
      status: 'The HTTP status, if the upstream sent one.',
      excerpt: 'The start of an answer that was not MCP.',
    },
  },
  OVERLOADED: {
    status: 503,
    ...passing,
    meaning: 'The server cannot take this call now.',
    fix: 'Call again after a pause.',
    details: { reason: 'What ran out: queue, store, calls, sessions, processes or shutdown.' },
  },
  TIMEOUT: {
    status: 504,
    retryable: true,
    effect: 'unknown',
    meaning: 'The tool did not answer within its time limit.',
    fix: 'Repeat a read, or a write with the same idempotency key. Otherwise check whether the change was made.',
    details: { layer: 'The layer whose limit was reached.', timeoutMs: 'That limit.' },
  },
  UPSTREAM_ERROR: {
    status: 502,
    retryable: false,
    effect: 'unknown',
    meaning: "A route behind the tool failed. The failure carries that route's status.",
    fix: 'Look at the route and status in the details.',
    details: { route: 'The route that failed.', status: 'The HTTP status that it sent.' },
  },
} as const satisfies Record<string, CodeRow>;

export type Code = keyof typeof CODES;

/** A code of ours, or one from another server, kept as it came. */
export type AnyCode = Code | (string & {});

export const isCode = (code: string): code is Code => Object.hasOwn(CODES, code);

/** A code that we do not know is treated as the tool's own "no". */
export const rowOf = (code: AnyCode): CodeRow => (isCode(code) ? CODES[code] : CODES.TOOL_FAILED);

export const codeSlug = (code: string): string => code.toLowerCase().replaceAll('_', '-');

/** HTTP statuses that say "the same request may succeed later". */
export const TRANSIENT_STATUSES: readonly number[] = [408, 425, 429, 500, 502, 503, 504];
