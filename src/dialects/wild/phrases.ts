import type { Code } from '../../errors/codes.js';

export interface Verdict {
  readonly code: Code;
  /** Whether the condition may clear, where that differs from the code's row. */
  readonly transient?: boolean;
}

export interface Wording extends Verdict {
  /** The verdicts that this wording corrects: a 403 that speaks of a rate limit is a rate limit. */
  readonly over?: readonly Code[];
  readonly pattern: RegExp;
}

/**
 * Phrases are matched as whole words against lower-case text whose identifiers are split into words, so one phrase finds
 * `rate_limited`, `RateLimited` and a sentence. `~` stands for a few words. Python runs the same patterns, and every
 * repeat is bounded.
 */
export const phrases = (...list: string[]): RegExp =>
  new RegExp(`(?<!\\w)(?:${list.join('|').replaceAll(' ~ ', '(?: [^\\s]{1,60}){0,4} ')})(?!\\w)`);

export const SESSION_GONE = phrases(
  '^(?:(?:bad request|not found|error|invalid request): )?(?:mcp )?session(?: id)?:? ~ (?:not found|expired|terminated|closed|invalid|unknown|does not exist)',
  '^(?:(?:bad request|not found|error|invalid request): )?(?:invalid|unknown|expired|no valid|no such|could not find)(?: or (?:missing|expired))? (?:mcp )?session',
  '^(?:bad request: )?(?:server not initiali[sz]ed|no transport found for session)',
);
