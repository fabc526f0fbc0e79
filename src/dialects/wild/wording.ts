import { phrases, SESSION_GONE, type Wording } from './phrases.js';

const CREDENTIAL =
  '(?:token|api ?key|access key|secret key|credentials?|jwt|bearer|password|auth(?:entication|orization)?)';
const QUALIFIER = '(?:(?:access|auth|o auth|bearer|api|client|security|refresh|valid) )?';
const LIMIT_HIT = '(?:exceeded|reached|hit|exhausted|used up|depleted)';
const REFUSALS = ['INVALID_INPUT', 'NOT_PERMITTED'] as const;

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
      'no tool (?:named|found|with)|tool unknown',
      'method not found|unknown method',
    ),
  },
  { code: 'NOT_FOUND', over: ['INVALID_INPUT'], pattern: phrases('(?:resource|entity|object|record) ~ not found') },
  // What validators say comes early, since the fields that they go on to name can be called anything.
  {
    code: 'INVALID_INPUT',
    pattern: phrases(
      'validation (?:errors?|failed|exception)',
      'invalid (?:arguments?|param(?:eter)?s?|input|type)|invalid ~ value',
      '(?:missing|unexpected|unknown|unrecogni[sz]ed) (?:\\d{1,2} )?(?:required )?(?:keyword |positional )?(?:arguments?|param(?:eter)?s?|fields?|propert(?:y|ies))',
      'required (?:property|argument|param(?:eter)?|field)|field required|bad user input',
      'must be (?:an?|one of|between|at least|at most|less|greater|positive)',
      'is not of type',
      'failed to (?:deseriali[sz]e|unmarshal|bind) ~ (?:param(?:eter)?s|arguments)',
      'syntax error|error in your sql syntax',
    ),
  },
  {
    code: 'SCOPE_INSUFFICIENT',
    over: [...REFUSALS, 'AUTH_REQUIRED'],
    pattern: phrases(
      '(?:insufficient|missing|required|requires|lacks?|needs?|not been granted|not have|not contain) ~ scopes?',
      'scopes? ~ (?:insufficient|missing|required|forbidden|does not match|not granted)',
    ),
  },
  // A quota with a short window is a rate limit, whatever it says of plans and billing.
  {
    code: 'RATE_LIMITED',
    over: [...REFUSALS, 'INSUFFICIENT_CREDIT', 'RATE_LIMITED'],
    pattern: phrases(
      '(?:requests?|queries|calls|tokens|quota|limit) ~ per (?:second|sec|minute|min|hour|\\d{1,4} seconds)',
    ),
  },
  {
    code: 'INSUFFICIENT_CREDIT',
    over: [...REFUSALS, 'RATE_LIMITED'],
    pattern: phrases(
      '(?:insufficient|not enough|out of|no more|no remaining) ~ (?:credits?|funds|balance|quota|tokens)|余额不足|额度不足',
      'payment (?:is )?required',
      `(?:credits?|balance) ~ (?:too low|insufficient|${LIMIT_HIT})`,
      `(?:monthly|billing|spending|spend|usage|plan|trial|credits?) ~ (?:limit|quota|cap) ~ ${LIMIT_HIT}`,
      `${LIMIT_HIT} ~ (?:monthly|billing|spending|usage|plan|current|credits?) (?:\\w{1,20} )?(?:limit|quota|cap)`,
      `budget ~ ${LIMIT_HIT}`,
      'quota limited|usage limit|x402|card (?:was )?declined|billing (?:is )?(?:not enabled|disabled|not active)',
      'no (?:credits|calls) (?:left|remaining)|used (?:up )?all ~ (?:free|credits|monthly)',
      `${LIMIT_HIT} ~ (?:credits|free (?:\\w{1,20} )?(?:quota|allowance))|(?:credit|spend|spending|billing) (?:hard )?limit`,
    ),
  },
  {
    code: 'RATE_LIMITED',
    over: [...REFUSALS, 'INTERNAL', 'UPSTREAM_UNAVAILABLE'],
    pattern: phrases(
      'rate ?limit(?:ed|ing|s)?(?! (?:check |service )?(?:failed|unavailable))',
      'too many (?:\\w{1,20} )?(?:requests|calls|attempts|operations)',
      'throttl(?:ed|ing|e)|slow down|resource (?:has been )?exhausted|abuse detection|flood wait',
      `(?:rate|throughput|(?:requests?|calls?|daily|concurrency) (?:limit|quota)) ~ ${LIMIT_HIT}`,
      `${LIMIT_HIT} ~ (?:requests?|calls?|daily|hourly|concurrency) (?:limit|quota)`,
    ),
  },
  // With no 429, window or wait beside it, a quota is an allowance that has run out.
  {
    code: 'INSUFFICIENT_CREDIT',
    over: [...REFUSALS, 'AUTH_REQUIRED'],
    pattern: phrases(`quota ~ ${LIMIT_HIT}`, `(?:${LIMIT_HIT}|over|out of) ~ quota`),
  },
  {
    code: 'ENTITLEMENT_LOCKED',
    over: REFUSALS,
    pattern: phrases(
      'upgrade (?:your|the|to) ~ (?:plan|subscription|pro|premium|enterprise)',
      '(?:requires?|needs?|only available (?:on|for|to|in|with)|not (?:available|included|supported|part) (?:on|in|for|with|of)) ~ (?:plans?|subscription|tier|licen[sc]e|customers|subscribers|premium|enterprise)',
      '(?:plan|subscription|licen[sc]e|upgrade) (?:is |has )?(?:required|expired|does not (?:include|allow|support))',
      'not entitled|(?:paid|premium|pro) (?:only|feature|plan)|entitlement|plan limit|feature (?:is )?(?:not (?:available|enabled)|locked|gated)|trial ~ (?:ended|expired)|no active subscription',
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
      `(?<!page )(?<!next )${CREDENTIAL} (?:environment variable |header |included in the request )?(?:is |was |are |has been )?(?:invalid|not valid|missing|required|revoked|needed|rejected|malformed|badly formatted|not (?:set|found|configured|provided|accepted|recogni[sz]ed))`,
      'auth(?:entication)? (?:failed|failure|error|(?<!o auth )exception)|failed to authenticate|(?:unrecognized|invalid) client|account inactive',
      '(?:log ?in|sign in) (?:is )?(?:required|needed)|please (?:log ?in|sign in|(?:re ?)?authenticate)|re ?auth(?:enticate|ori[sz]e|entication)?',
      'no connected account|(?:re)?connect your ~ account|(?:not|unable to|failed to) (?:validate|refresh|obtain|acquire|retrieve) ~ (?:credentials|token)',
      'auth required|log ?in failed|access denied for user|not yet authenticated|(?:must|need to) (?:be )?(?:logged in|signed in|log ?in|sign in|authenticated?)',
    ),
  },
  { code: 'AUTH_REQUIRED', pattern: phrases('unauthori[sz]ed(?! (?:to|operation))') },
  {
    code: 'READ_ONLY',
    over: ['NOT_PERMITTED'],
    pattern: phrases('read ?only', 'erofs', 'writes? ~ (?:disabled|not enabled)'),
  },
  {
    code: 'ORG_SUSPENDED',
    over: ['NOT_PERMITTED'],
    pattern: phrases('(?:account|org|organi[sz]ation|workspace|tenant) ~ suspended'),
  },
  {
    code: 'RESULT_TOO_LARGE',
    over: ['INVALID_INPUT', 'INTERNAL', 'UPSTREAM_UNAVAILABLE'],
    pattern: phrases(
      '(?:response|result|output)s? ~ (?:too (?:large|big|long)|exceed(?:s|ed) ~ (?:max(?:imum)?|limit|size|\\d{1,9} ?[km]i?b))',
      '(?:response|result|output)s? (?:size )?limit|too many (?:rows|results)',
    ),
  },
  {
    code: 'REQUEST_TOO_LARGE',
    over: ['INVALID_INPUT', 'INTERNAL'],
    pattern: phrases(
      '(?:request|payload|entity|body|content|file|message|prompt) ~ too (?:large|big)',
      'exceed(?:s|ed) ~ (?:size|context length)|size ~ exceed(?:s|ed)|context length exceeded',
      '(?:prompt|msg|message|input) (?:is )?too long|maximum context length|too many tokens|(?:token|size|length|[kmg]i?b) limit|length exceeded',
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
      'timed? ?out(?! (?:setting|value|param(?:eter)?|option|must|should))|e(?:socket)?timedout|deadline (?:has )?(?:exceeded|elapsed|expired)|took too long',
      'exceeded ~ (?:time limit|execution time)|time limit exceeded|did not (?:respond|answer|finish) (?:in|within)',
    ),
  },
  // Servers that hide whether a thing exists name both causes, and answer as for the first.
  { code: 'NOT_FOUND', pattern: phrases('(?:not found|(?:not|n.t) exist),? or') },
  {
    code: 'NOT_PERMITTED',
    pattern: phrases(
      'forbidden|(?:permission|access) (?:is |was )?(?:denied|refused)|eacces|eperm|unauthori[sz]ed (?:to|operation)',
      'not (?:permitted|allowed|authori[sz]ed|accessible)|permission error|restricted (?:resource|action)',
      '(?:insufficient|missing|no|lacks?|not have|n.t have) ~ (?:permissions?|privileges?|rights|access)',
      '(?:denied|blocked|rejected|refused) by|outside ~ allowed|not in channel|command denied|row level security',
    ),
  },
  {
    code: 'OVERLOADED',
    over: ['INTERNAL', 'UPSTREAM_UNAVAILABLE'],
    pattern: phrases(
      'overloaded|(?:at|over) capacity|(?:server|service) (?:is )?(?:too )?busy|too many (?:connections|clients|open files)',
      'queue (?:is )?full|pool ~ exhausted|connection slots|circuit (?:breaker )?(?:is )?open',
    ),
  },
  {
    code: 'UPSTREAM_UNAVAILABLE',
    over: ['INTERNAL'],
    pattern: phrases(
      'unavailable|bad gateway|unreachable|no healthy upstream|fetch failed|socket hang up|broken pipe|unexpected eof',
      'e(?:conn(?:refused|reset)|notfound|hostunreach|netunreach|pipe)|eai again|getaddrinfo|no such host|no route to host',
      'connection (?:was |is |attempts )?(?:refused|reset|closed|lost|aborted|terminated|failed|failure|error)',
      '(?:connect|network) error|(?:failed to|unable to|could not|cannot|can.t) (?:connect|reach|establish|resolve host)',
      'name (?:or service not known|resolution)|name not resolved|server (?:disconnected|has gone away)|closed (?:the )?connection',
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
      'not (?:be )?(?:found|located)|no such|enoent|(?:does|do) ?(?:not|n.t) exist|no longer exists?|resource missing',
      '(?:could ?not|couldn.t|cannot|can.t|unable to|failed to) (?:find|locate|resolve to)',
      'no ~ (?:found|exists)',
    ),
  },
  {
    code: 'CONFLICT',
    pattern: phrases(
      'conflicts?|already (?:exists?|in use|taken|been|\\w{2,20}ed)|duplicate|eexist|unique (?:constraint|violation)|name taken',
      'precondition failed|conditional (?:check|request) failed|(?:is|are) stale|non fast forward',
      '(?:version|revision|etag|sha) (?:mismatch|does not match)|(?:modified|changed) (?:since|after|by another|concurrently)',
    ),
  },
];
