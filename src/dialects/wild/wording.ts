import type { Code } from '../../errors/codes.js';

export interface Verdict {
  readonly code: Code;
  /** Whether the condition may clear, where that differs from the code's row. */
  readonly transient?: boolean;
}

export interface Wording extends Verdict {
  /** The verdicts that this wording corrects: a 403 that speaks of a rate limit is a rate limit. */
  readonly over?: readonly Code[];
  /** Too general to count while any sentence has a better match. */
  readonly weak?: boolean;
  readonly pattern: RegExp;
}

/**
 * Phrases are matched as whole words against lower-case text whose identifiers are split into words, so one phrase finds
 * `rate_limited`, `RateLimited` and a sentence. `~` stands for a few words. Python runs the same patterns, and every
 * repeat is bounded.
 */
const phrases = (...list: string[]): RegExp =>
  new RegExp(`\\b(?:${list.join('|').replaceAll(' ~ ', '(?: [^\\s]{1,60}){0,4} ')})\\b`);

const CREDENTIAL =
  '(?:token|api ?key|access key|secret key|credentials?|jwt|bearer|password|auth(?:entication|orization)?)';
const QUALIFIER = '(?:(?:access|auth|o auth|bearer|api|client|security|refresh|valid) )?';
const LIMIT_HIT = '(?:exceeded|reached|hit|exhausted|used up|depleted)';
const REFUSALS = ['INVALID_INPUT', 'NOT_PERMITTED'] as const;

export const SESSION_GONE = phrases(
  '^(?:(?:bad request|not found|error|invalid request): )?(?:mcp )?session(?: id)?:? ~ (?:not found|expired|terminated|closed|invalid|unknown|does not exist)',
  '^(?:(?:bad request|not found|error|invalid request): )?(?:invalid|unknown|expired|no valid|no such|could not find)(?: or (?:missing|expired))? (?:mcp )?session',
  '^(?:bad request: )?(?:server not initiali[sz]ed|no transport found for session)',
);

/** Within one sentence, the first that matches wins. */
export const WORDINGS: readonly Wording[] = [
  { code: 'UPSTREAM_UNAVAILABLE', over: ['INVALID_INPUT', 'NOT_FOUND'], pattern: SESSION_GONE },
  {
    code: 'INTERNAL',
    transient: false,
    over: ['INVALID_INPUT'],
    pattern: phrases(
      '(?:output|response) validation',
      'output schema',
      'invalid structured content',
      'validating tool output',
    ),
  },
  {
    code: 'TOOL_NOT_FOUND',
    over: ['INVALID_INPUT', 'NOT_FOUND'],
    pattern: phrases(
      '(?:unknown|no such|unrecogni[sz]ed|unsupported) tool',
      'tool:?(?: [^\\s:]{1,128})? (?:is |was )?(?:not found|not registered|does not exist|disabled)',
      'no tool (?:named|found|with)',
      'method not found',
    ),
  },
  // What validators say comes early, since the fields that they go on to name can be called anything.
  {
    code: 'INVALID_INPUT',
    pattern: phrases(
      'validation (?:errors?|failed|exception)',
      'invalid (?:arguments?|param(?:eter)?s?|input|type|enum value|value)',
      '(?:missing|unexpected|unknown|unrecogni[sz]ed) (?:\\d{1,2} )?(?:required )?(?:keyword |positional )?(?:arguments?|param(?:eter)?s?|fields?|propert(?:y|ies))',
      'required property',
      'must be (?:an?|one of|between|at least|at most|less|greater|positive)',
      'is not of type',
      'failed to (?:deseriali[sz]e|unmarshal|bind) ~ (?:param(?:eter)?s|arguments)',
      'syntax error',
      'unexpected token',
    ),
  },
  {
    code: 'SCOPE_INSUFFICIENT',
    over: [...REFUSALS, 'AUTH_REQUIRED'],
    pattern: phrases(
      '(?:insufficient|missing|required|requires|lacks?|needs?|not been granted|not have) ~ scopes?',
      'scopes? ~ (?:insufficient|missing|required|forbidden|does not match|not granted)',
    ),
  },
  // A quota with a short window is a rate limit, whatever it says of plans and billing.
  {
    code: 'RATE_LIMITED',
    over: [...REFUSALS, 'INSUFFICIENT_CREDIT', 'RATE_LIMITED'],
    pattern: phrases(
      '(?:requests?|queries|calls|tokens|quota|limit) ~ per (?:second|minute|min|hour|\\d{1,4} seconds)',
    ),
  },
  {
    code: 'INSUFFICIENT_CREDIT',
    over: [...REFUSALS, 'RATE_LIMITED'],
    pattern: phrases(
      '(?:insufficient|not enough|out of|no more|no remaining) ~ (?:credits?|funds|balance|quota)',
      'payment (?:is )?required',
      `(?:credits?|balance) ~ (?:too low|insufficient|${LIMIT_HIT})`,
      `(?:monthly|billing|spending|spend|usage|plan|trial|credits?) ~ (?:limit|quota|cap) ~ ${LIMIT_HIT}`,
      `${LIMIT_HIT} ~ (?:monthly|billing|spending|usage|plan|current|credits?) (?:\\w{1,20} )?(?:limit|quota|cap)`,
      `budget ~ ${LIMIT_HIT}`,
      'quota limited|usage limit|x402|card (?:was )?declined|billing (?:is )?(?:not enabled|disabled|not active)',
      'no (?:credits|calls) (?:left|remaining)',
    ),
  },
  {
    code: 'RATE_LIMITED',
    over: [...REFUSALS, 'INTERNAL', 'UPSTREAM_UNAVAILABLE'],
    pattern: phrases(
      'rate ?limit(?:ed|ing|s)?(?! (?:check |service )?(?:failed|unavailable))',
      'too many (?:\\w{1,20} )?(?:requests|calls|attempts)',
      'throttl(?:ed|ing|e)|slow down|resource (?:has been )?exhausted|abuse detection|flood wait',
      `(?:rate|quota|throughput|(?:requests?|calls?|daily|concurrency) limit) ~ ${LIMIT_HIT}`,
      `${LIMIT_HIT} ~ quota`,
    ),
  },
  {
    code: 'ENTITLEMENT_LOCKED',
    over: REFUSALS,
    pattern: phrases(
      'upgrade (?:your|the|to) ~ (?:plan|subscription|pro|premium|enterprise)',
      '(?:requires?|only available (?:on|for|to|in|with)|not (?:available|included|supported) (?:on|in|for|with)) ~ (?:plans?|subscription|tier|licen[sc]e)',
      '(?:plan|subscription|licen[sc]e|upgrade) (?:is |has )?(?:required|expired|does not (?:include|allow|support))',
      'not entitled|paid (?:only|feature|plan)|entitlement',
    ),
  },
  {
    code: 'AUTH_EXPIRED',
    over: [...REFUSALS, 'AUTH_REQUIRED'],
    pattern: phrases(`${CREDENTIAL} ~ expired`, `expired ~ ${CREDENTIAL}`, 'invalid grant'),
  },
  {
    code: 'AUTH_REQUIRED',
    over: REFUSALS,
    pattern: phrases(
      'unauthenticated|not (?:authenticated|authed|logged in|signed in)|bad credentials',
      `(?:invalid|incorrect|missing|wrong|revoked|no|unable to locate|could not load) (?:or \\w{1,12} )?${QUALIFIER}${CREDENTIAL}`,
      `(?<!page )(?<!next )${CREDENTIAL} (?:environment variable |header |included in the request )?(?:is |was |are |has been )?(?:invalid|not valid|missing|required|revoked|not (?:set|found|configured|provided))`,
      'auth(?:entication)? (?:failed|failure|error)|failed to authenticate|unrecognized client|account inactive',
      '(?:log ?in|sign in) (?:is )?required|please (?:log ?in|sign in|(?:re ?)?authenticate)|re ?authenticate',
    ),
  },
  { code: 'AUTH_REQUIRED', pattern: phrases('unauthori[sz]ed(?! (?:to|operation))') },
  {
    code: 'READ_ONLY',
    over: ['NOT_PERMITTED'],
    pattern: phrases('read ?only', 'erofs', 'write operations ~ disabled'),
  },
  {
    code: 'ORG_SUSPENDED',
    over: ['NOT_PERMITTED'],
    pattern: phrases('(?:account|org|organi[sz]ation|workspace|tenant) ~ suspended'),
  },
  {
    code: 'RESULT_TOO_LARGE',
    over: ['INVALID_INPUT'],
    pattern: phrases(
      '(?:response|result|output)s? ~ (?:too (?:large|big|long)|exceed(?:s|ed) ~ (?:max(?:imum)?|limit|size))',
    ),
  },
  {
    code: 'REQUEST_TOO_LARGE',
    over: ['INVALID_INPUT'],
    pattern: phrases(
      '(?:request|payload|entity|body|content|file|message|prompt) ~ too (?:large|big)',
      'exceed(?:s|ed) ~ (?:size|context length)|size ~ exceed(?:s|ed)|context length exceeded',
    ),
  },
  {
    code: 'UPSTREAM_UNAVAILABLE',
    transient: false,
    pattern: phrases(
      'certificate ~ (?:failed|expired|unknown authority)|self signed cert(?:ificate)?|unable to verify ~ certificate|cert has expired',
    ),
  },
  {
    code: 'TIMEOUT',
    over: ['INTERNAL'],
    pattern: phrases(
      'timed? ?out|e(?:socket)?timedout|deadline (?:has )?(?:exceeded|elapsed|expired)|took too long',
      'exceeded ~ (?:time limit|execution time)|time limit exceeded|did not (?:respond|answer|finish) (?:in|within)',
    ),
  },
  {
    code: 'NOT_PERMITTED',
    pattern: phrases(
      'forbidden|(?:permission|access) (?:is |was )?denied|eacces|eperm|unauthori[sz]ed (?:to|operation)',
      'not (?:permitted|allowed|authori[sz]ed|accessible)|permission error|restricted (?:resource|action)',
      '(?:insufficient|missing|no|lacks?|not have|n.t have) ~ (?:permissions?|privileges?|rights|access)',
      '(?:denied|blocked|rejected) by|outside ~ allowed|not in channel|command denied|row level security',
    ),
  },
  {
    code: 'OVERLOADED',
    over: ['INTERNAL', 'UPSTREAM_UNAVAILABLE'],
    pattern: phrases(
      'overloaded|(?:at|over) capacity|(?:server|service) (?:is )?(?:too )?busy|too many (?:connections|clients|open files)',
      'queue (?:is )?full|pool ~ exhausted|circuit (?:breaker )?(?:is )?open',
    ),
  },
  {
    code: 'UPSTREAM_UNAVAILABLE',
    over: ['INTERNAL'],
    pattern: phrases(
      'unavailable|bad gateway|unreachable|no healthy upstream|fetch failed|socket hang up|broken pipe|unexpected eof',
      'e(?:conn(?:refused|reset|aborted)|notfound|hostunreach|netunreach|pipe)|eai again|getaddrinfo|no such host|no route to host',
      'connection (?:was |is |attempts )?(?:refused|reset|closed|lost|aborted|terminated|failed|failure|error)',
      '(?:connect|network) error|(?:failed to|unable to|could not|cannot|can.t) (?:connect|reach|establish|resolve host)',
      'name (?:or service not known|resolution)|name not resolved|server (?:disconnected|has gone away|closed the connection)',
      'not (?:yet )?ready|(?:starting|warming) up|shutting down|(?:under|for) maintenance|not connected',
    ),
  },
  {
    code: 'CONFLICT',
    transient: true,
    pattern: phrases(
      'deadlock|database (?:table )?is locked|sqlite busy|could not serialize access|write conflict|ebusy',
    ),
  },
  {
    code: 'NOT_FOUND',
    pattern: phrases(
      'not (?:be )?found|no such|enoent|(?:does|do) ?(?:not|n.t) exist|no longer exists?|resource missing',
      '(?:could ?not|couldn.t|cannot|can.t|unable to|failed to) (?:find|locate|resolve to)',
      'no ~ (?:found|exists)',
    ),
  },
  {
    code: 'CONFLICT',
    pattern: phrases(
      'conflicts?|already (?:exists?|in use|taken|been|\\w{2,20}ed)|duplicate|eexist|unique (?:constraint|violation)|name taken',
      'precondition failed|conditional (?:check|request) failed|(?:is|are) stale|non fast forward',
      '(?:version|revision|etag|sha) (?:mismatch|does not match)|(?:has been|was) (?:modified|changed) (?:since|by)',
    ),
  },
  {
    code: 'INVALID_INPUT',
    weak: true,
    pattern: phrases(
      'invalid|malformed|bad request|unprocessable|input error|not (?:a )?valid|(?:is|are) required|missing|out of range',
      'must (?:be|not|have|contain|provide|match)|cannot be (?:empty|null|blank)|too (?:long|short|big|small)|unsupported',
      'parse error|(?:failed to|could not|unable to) parse|einval|eisdir|enotdir|violates ~ constraint|illegal argument',
    ),
  },
  {
    code: 'INTERNAL',
    weak: true,
    pattern: phrases(
      'internal (?:server |service )?(?:error|failure|exception)|^internal$|code = internal|(?:server|backend) error',
    ),
  },
  {
    code: 'UPSTREAM_UNAVAILABLE',
    weak: true,
    pattern: phrases('(?:try again|retry) (?:later|shortly|in a)|temporar(?:y|ily)|transient'),
  },
];
