import { phrases, type Wording } from './phrases.js';

/** Words that say little in a sentence, and enough in an identifier such as `ERR_NETWORK` or `category: "auth"`. */
export const NAME_HINTS: readonly Wording[] = [
  { code: 'INVALID_INPUT', pattern: phrases('^(?:invalid|malformed|unsupported)') },
  { code: 'SCOPE_INSUFFICIENT', pattern: phrases('scopes?') },
  { code: 'ENTITLEMENT_LOCKED', pattern: phrases('plan|upgrade|subscription|tier|premium|licen[sc]e|paywall|trial') },
  { code: 'INSUFFICIENT_CREDIT', pattern: phrases('quota|credits?|billing|payment|balance|budget|funds') },
  { code: 'AUTH_REQUIRED', pattern: phrases('(?:re|o)?auth[n]?|authentication|credentials?|api ?key|log ?in|jwt') },
  {
    code: 'NOT_PERMITTED',
    pattern: phrases(
      'permissions?|authori[sz]ation|authz|denied|deny|blocked|policy|disallowed|restricted|guardrail|rbac|acl',
    ),
  },
  { code: 'REQUEST_TOO_LARGE', pattern: phrases('too (?:large|big)|oversized?|size limit') },
  {
    code: 'RATE_LIMITED',
    pattern: phrases('rate|too many|limit (?:exceeded|reached)|over ~ limit|cooldown|concurrency limit'),
  },
  { code: 'TIMEOUT', pattern: phrases('deadline') },
  { code: 'OVERLOADED', pattern: phrases('busy|capacity|overload|backpressure') },
  {
    code: 'UPSTREAM_UNAVAILABLE',
    pattern: phrases(
      'network|connect(?:ion)?|transport|socket|dns|offline|down|disconnected|maintenance|warming|draining|econnaborted',
    ),
  },
  { code: 'CONFLICT', pattern: phrases('exists|stale|locked|precondition|idempotency|already|concurrent') },
  {
    code: 'INVALID_INPUT',
    pattern: phrases(
      'validation|input|arg(?:ument)?s?|param(?:eter)?s?|schema|syntax|parsing|bad|required|zod|value error|ambiguous|format|usage|client error',
    ),
  },
  { code: 'NOT_FOUND', pattern: phrases('notfound|gone|^unknown (?!error|exception|failure)\\w{2,20}') },
];

/** Too general to count while any sentence matches a wording. The first that matches wins. */
export const HINTS: readonly Wording[] = [
  {
    code: 'AUTH_REQUIRED',
    pattern: phrases(
      '(?:set|provide|configure|supply|requires?|check) ~ (?:api key|api token|access token|credentials|token environment variable)',
      'auth login|(?:invalid|bad) ~ token(?! in)|(?:key|token|credentials?) ~ (?:not accepted|rejected|revoked|no longer)',
      '未授权|未登录|认证失败|鉴权失败',
    ),
  },
  {
    code: 'INSUFFICIENT_CREDIT',
    pattern: phrases('top up|(?:add|buy|purchase) (?:more )?credits|free (?:tier|plan)|billing|upgrade'),
  },
  {
    code: 'RATE_LIMITED',
    pattern: phrases('too (?:fast|quickly|often|frequent(?:ly)?)|(?:api|hourly) limit|back off|频繁|限流'),
  },
  {
    code: 'NOT_PERMITTED',
    pattern: phrases(
      'only ~ (?:are|is) (?:allowed|permitted)|only ~ (?:admins?|administrators?|owners?) (?:can|may)',
      'user (?:rejected|denied|declined)|(?:is|are|been|was) (?:blocked|disabled|prohibited)|(?:allow|white) ?list',
      'not (?:been )?granted|not a (?:member|collaborator)|not in (?:the )?allowed|outside ~ (?:workspace|root|sandbox|project)',
      'requires? ~ (?:permissions?|privileges?|role|approval)|权限不足|没有权限|无权限',
    ),
  },
  {
    code: 'TIMEOUT',
    pattern: phrases('no (?:response|answer|reply) ~ (?:after|within)|(?:second|minute|time) limit|超时'),
  },
  {
    code: 'NOT_FOUND',
    pattern: phrases(
      'unknown (?:user|channel|project|repo(?:sitory)?|revision|table|database|resource|id|message|member|job|task)',
      'no ~ (?:match(?:es|ing|ed)?|named|with (?:the |that |this )?(?:u?id|name|key))|(?:been|was) (?:deleted|removed)|no (?:results?|data|records?)|not known|不存在|未找到|找不到',
    ),
  },
  {
    code: 'CONFLICT',
    pattern: phrases(
      'not mergeable|is locked|current version|out of date|(?:another|already) ~ (?:in progress|running)|not empty|已存在',
    ),
  },
  {
    code: 'INVALID_INPUT',
    pattern: phrases(
      'invalid(?! memory)|malformed|bad request|unprocessable|input error|not (?:a )?valid(?! json)|(?:is|are) required|missing',
      '(?:must|should) (?:be|not|have|contain|provide|specify|include|match|start)|(?<!index )out of range',
      'cannot be (?:empty|null|blank|set|used)|is empty|too (?:long|short|big|small)|unsupported|mutually exclusive',
      'parse error|(?:failed to|could not|unable to) parse|einval|eisdir|enotdir|violates ~ constraint|illegal argument',
      'cannot (?:unmarshal|parse|convert)|(?:maximum|minimum) of \\d{1,9}|(?:at least|exactly) one|not one of|(?:specify|use|provide) both|required$|ambiguous|incorrect',
      'expect(?:ed|ing) ~ (?:received|got|found)|please (?:provide|specify)|cannot query field|(?:is not|not an?) (?:an? )?(?:directory|number)',
      '(?:unknown|unrecogni[sz]ed) (?:action|operation|option|command|format|type|time ?zone|column|key)|参数错误|不能为空',
    ),
  },
  {
    code: 'INTERNAL',
    pattern: phrases(
      'internal (?:server |service )?(?:error|failure|exception)|^internal$|code = internal|(?:server|backend) error|panic',
    ),
  },
  {
    code: 'UPSTREAM_UNAVAILABLE',
    pattern: phrases(
      '(?:try again|retry) (?:later|shortly|in a)|temporar(?:y|ily)|transient|稍后再试|稍后重试',
      'is (?:currently |still )?(?:down|offline|loading|starting|initiali[sz]ing|restarting)|not (?:running|responding|reachable)|no ~ connected|failed to fetch$',
      '(?:browser|transport|socket|stream|channel) (?:has been |was |is )?(?:closed|closing|disconnected)|error sending request',
    ),
  },
];
