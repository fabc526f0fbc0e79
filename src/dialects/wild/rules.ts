import { RPC } from '../../protocol/messages.js';
import type { Verdict } from './phrases.js';

// Data that the Python decoder shares. Patterns keep to the syntax that both languages read alike.

/** Any other 4xx is `INVALID_INPUT`, and any other 5xx is `UPSTREAM_UNAVAILABLE`. */
export const STATUSES: Record<number, Verdict> = {
  401: { code: 'AUTH_REQUIRED' },
  402: { code: 'INSUFFICIENT_CREDIT' },
  403: { code: 'NOT_PERMITTED' },
  404: { code: 'NOT_FOUND' },
  407: { code: 'AUTH_REQUIRED' },
  408: { code: 'TIMEOUT' },
  409: { code: 'CONFLICT' },
  410: { code: 'NOT_FOUND' },
  412: { code: 'CONFLICT' },
  413: { code: 'REQUEST_TOO_LARGE' },
  414: { code: 'REQUEST_TOO_LARGE' },
  420: { code: 'RATE_LIMITED' },
  421: { code: 'NOT_PERMITTED' },
  423: { code: 'CONFLICT' },
  424: { code: 'UPSTREAM_ERROR' },
  425: { code: 'OVERLOADED' },
  429: { code: 'RATE_LIMITED' },
  431: { code: 'REQUEST_TOO_LARGE' },
  451: { code: 'NOT_PERMITTED' },
  498: { code: 'AUTH_EXPIRED' },
  499: { code: 'TIMEOUT' },
  500: { code: 'INTERNAL' },
  501: { code: 'INTERNAL', transient: false },
  504: { code: 'TIMEOUT' },
  505: { code: 'UPSTREAM_UNAVAILABLE', transient: false },
  511: { code: 'AUTH_REQUIRED' },
  522: { code: 'TIMEOUT' },
  524: { code: 'TIMEOUT' },
  526: { code: 'UPSTREAM_UNAVAILABLE', transient: false },
  529: { code: 'OVERLOADED' },
};

/** Statuses with which a server or a proxy turns a request away before any tool sees it. */
export const DOOR_STATUSES = [401, 403, 404, 405, 406, 407, 413, 414, 415, 429, 431];

/** JSON-RPC codes that say the request was never dispatched. */
export const DOOR_RPC_CODES: Record<number, Verdict> = {
  [RPC.parseError]: { code: 'INVALID_INPUT' },
  [RPC.methodNotFound]: { code: 'TOOL_NOT_FOUND' },
  [RPC.invalidParams]: { code: 'INVALID_INPUT' },
  [RPC.headerMismatch]: { code: 'INVALID_INPUT' },
  [RPC.unsupportedVersion]: { code: 'INVALID_INPUT' },
};

/** JSON-RPC codes that servers use loosely, so they count only when the words say nothing. */
export const LOOSE_RPC_CODES: Record<number, Verdict> = {
  [RPC.invalidRequest]: { code: 'INVALID_INPUT' },
  [RPC.internalError]: { code: 'INTERNAL' },
  [RPC.legacyResourceNotFound]: { code: 'NOT_FOUND' },
  [RPC.missingCapability]: { code: 'INVALID_INPUT' },
  [RPC.legacyUrlElicitation]: { code: 'CONNECTION_EXPIRED' },
  '-32023': { code: 'RATE_LIMITED' },
  '-32029': { code: 'RATE_LIMITED' },
};

/** gRPC's numbers, as its JSON form gives them, with the HTTP status that each stands for. */
export const GRPC_STATUSES: Record<number, number> = {
  3: 400,
  4: 504,
  5: 404,
  6: 409,
  7: 403,
  8: 429,
  9: 400,
  10: 409,
  11: 400,
  12: 501,
  13: 500,
  14: 503,
  16: 401,
};

/** An allowance that is back within this time is a rate limit. */
export const LONGEST_WINDOW_MS = 3_600_000;

/** How much of a failure is read: the characters of one text, the longest JSON in a text, and the values in all. */
export const BOUNDS = { head: 3000, tail: 1000, json: 65_536, values: 300, depth: 10, message: 2000 };

export const UNIT_MS: Record<string, number> = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const UNIT = 'ms|millis(?:econds?)?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?';
const NUMBER = '\\d{1,16}(?:\\.\\d{1,12})?';
const DURATION = `(?:${NUMBER} ?(?:${UNIT})(?![a-z])(?:,? (?:and )?)?){1,4}`;
const STATUS = '([45]\\d\\d)(?![\\w%]|[.,-]\\d| (?:rows|items|char|bytes|ms|tokens|results|records|files|lines|sec))';
const REASONS =
  'bad (?:request|gateway|cred)|unauthori|payment|forbidden|not (?:found|allowed|accept|impl)|method not|conflict|gone|' +
  'request (?:time|entity)|payload|unprocess|too many|internal|service (?:un|temp)|gateway|(?:client |server )?error|status|response';

export const PATTERNS = {
  // Fields and headers, by their names in lower case with only letters and digits.
  nameField:
    /^(?:\w{0,12}(?:error|err|grpc|failure))?(?:code|codename|type|status|reason|kind|category|class|slug|tag|id)$|^(?:error|errno|exception)$/,
  classField: /^(?:error)?name$/,
  statusField: /^(?:http|response|upstream|error|api)?(?:http)?(?:status|statuscode|code)$|^error$/,
  textField:
    /^(?:error|err)?(?:s|messages?|msg|details?|description|summary|title|text|body)?$|^(?:reason|cause|data|statustext|response|result|stderr|exception|(?:user|status|long|display)message)$/,
  /** These echo the request or the server's insides, so their words say nothing about the failure. */
  echoField:
    /^(?:id|args|arguments|input|params|parameters|request|config|query|schema|stack|accepts|suggestions?|examples?)$/,
  flagField: /^(?:is|should|can)?(?:retry?able|retry(?:safe)?|safetoretry|transient|temporary)$/,
  requestIdField: /^x?(?:request|correlation)id$/,
  waitField: new RegExp(
    `^(?:x|xms|xratelimit)?(?:retry(?:after|in|delay|notbefore|at)|(?:wait|backoff|cooldown)(?=.))(?:in)?(${UNIT})?$`,
  ),
  resetField: new RegExp(
    `^(?:\\w{0,12}ratelimit\\w{0,12}?)?reset(?:s?(?:after|at|in|time)|requests|tokens)?(${UNIT})?$`,
  ),

  // Text as it came.
  /** A field of an object that was printed, not serialised: `'code': 'x'`, `Code="x"`, `status_code=429`. */
  printedField: /\b(\w{3,24})['"]?(?: ?[:=] ?['"]([\w.-]{1,80})['"]|(?:['"]: ?|=)([\w.-]{1,80}))/g,
  markup: /<(?:style|script)\b[^<]*|<[^<>]*>/g,
  title: /<title>([^<]{1,200})/,
  url: /\b[a-z]{2,16}:\/\/[^\s'"<>)]*/g,
  /** Quoted words, paths, file names and tools' names: a word inside one is not the server's own. */
  naming:
    /(?<!\w)['"`][^\s'"`]{1,128}['"`]|(?<![\w.~@/-])(?!HTTP\/|i\/o)[\w.~@-]*\/[\w.~@/-]+|(?<![\w-])[\w-]+\.(?:txt|md|json|ya?ml|[jt]sx?|py|go|log|csv|html|pdf)\b|(?<=[Tt]ool )[\w.-]+(?=:)|(?<![\w-])(?:get|set|list|create|update|check|search|find|resolve|test|browser)[_-][\w-]+/g,
  wordBreak: /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_*\t -]+/g,
  sentenceBreak: /[.!?;] |[\r\n]+/g,

  // Text in lower case, without URLs and names.
  statusInText: new RegExp(
    `(?:\\b(?:http(?:/[\\d.]{1,3})?|status(?:[ _]?code)?|(?<!exit )code|error|response|returned|responded with|failed(?: with)?|got|received)|(?:error|exception)(?=\\()|@url|(?:get|post|put|patch|delete) @name|^)[ :=(\\['"-]{0,4}${STATUS}` +
      `|(?<![\\w#.-])([45]\\d\\d)[ :(-]{1,3}(?:${REASONS})|[(\\[]([45]\\d\\d)[)\\]]`,
  ),
  /** Servers that invent JSON-RPC codes often end them with the HTTP status that they mean, as in -32429. */
  statusInRpcCode: /^-3\d(40[1-489]|413|429|50[234])$/,
  ended: /\b(?:terminated|closed)\b/,
  rpcCodeInText: /\berror:? \(?(-32\d{3})\b/,
  waitInText: new RegExp(
    `\\b(?:retry(?:ing)?|again|wait|resets?|available|back ?off|come back)(?: (?:your|the|this) request)?[ _-]?(?:after|in|for|delay)?[ :=]{1,3}(?:about |at least |~)?(${DURATION})|\\bretry[ _-]?after[ :=]{1,3}(${NUMBER})(?![\\d:-])`,
  ),
  timeInText: /\b(?:retry|again|resets?|until)(?: at| after)?:? (\d{4}-\d\d-\d\dt[\d:.]{8,18}(?:z|[+-]\d\d:\d\d))/,

  // Values.
  /** A problem's `type` is a URI, and AWS puts a namespace first: the last part is the name. */
  lastName: /(?<![\w.-])([A-Za-z][\w.-]*)\/?$/,
  number: new RegExp(`^${NUMBER}$`),
  duration: new RegExp(`^${DURATION}$`),
  durationPart: new RegExp(`(${NUMBER}) ?(${UNIT})(?![a-z])`, 'g'),
  isoTime: /^\d{4}-\d\d-\d\dt\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:z|[+-]\d\d:\d\d)$/,
  httpTime: /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? .{6,14} \d\d:\d\d:\d\d (?:gmt|\d{4})$/,
  /** The reset in the IETF's `RateLimit` header, in its older and newer forms. */
  rateLimitReset: /\b(?:reset|t)=(\d{1,16})/,
  challengeScope: /\bscope="([^"]*)"/,
  signIn: /log-?in|sign-?in|oauth|authorize|sso\b/,
};
