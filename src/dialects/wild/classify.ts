import { CODES, type Code } from '../../errors/codes.js';
import { lookUp } from '../fields.js';
import { DOOR_RPC_CODES, LOOSE_RPC_CODES, PATTERNS, STATUSES } from './rules.js';
import type { Signals } from './signals.js';
import { waitInText } from './wait.js';
import { type Verdict, WORDINGS, type Wording } from './wording.js';

export interface Classification {
  readonly code: Code;
  readonly transient: boolean;
  readonly retryAfterMs?: number;
}

export const withoutNames = (text: string): string =>
  text.replace(PATTERNS.url, '@url').replace(PATTERNS.naming, '@name');

/** The text that wordings are matched against, a sentence at a time. */
export const sentences = (text: string): string[] =>
  text
    .replace(PATTERNS.wordBreak, ' ')
    .toLowerCase()
    .split(PATTERNS.sentenceBreak)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

/** A status gives the first verdict, then names and then prose each may give one or correct it. */
export function classify(signals: Signals, httpStatus: number): Classification {
  const prose = withoutNames(signals.prose);
  const lower = prose.toLowerCase();
  const status = httpStatus >= 400 ? httpStatus : (signals.status ?? statusIn(lower));
  const rpcCode = signals.rpcCode ?? Number(PATTERNS.rpcCodeInText.exec(lower)?.[1]);
  const coded = status === undefined ? lookUp(DOOR_RPC_CODES, rpcCode) : byStatus(status);
  const names = sentences(signals.names.join('\n'));

  // Many APIs answer every failure with 400 and name the real one in a field.
  let verdict = coded && coded.code !== 'INVALID_INPUT' ? coded : (firstMatch(names) ?? coded);
  const words = sentences(prose);
  verdict = corrected(verdict && corrected(verdict, names), words);
  verdict ??= corrected(firstMatch(words), words) ?? lookUp(LOOSE_RPC_CODES, rpcCode);

  const told = signals.waitMs ?? waitInText(lower, signals.now);
  // A refusal that says when to come back is a rate limit, whatever it is called.
  const clears = verdict?.code === 'INSUFFICIENT_CREDIT' ? status === 429 : verdict?.code === 'NOT_PERMITTED';
  if (clears && signals.waitMs !== undefined) verdict = { code: 'RATE_LIMITED' };
  verdict ??= { code: 'TOOL_FAILED', transient: told !== undefined };

  const { code } = verdict;
  const transient = signals.retryable ?? verdict.transient ?? CODES[code].retryable;
  const retryAfterMs = (transient ? told : signals.waitMs) ?? (code === 'RATE_LIMITED' ? signals.resetMs : undefined);
  return { code, transient, retryAfterMs };
}

const byStatus = (status: number): Verdict =>
  lookUp(STATUSES, status) ?? { code: status < 500 ? 'INVALID_INPUT' : 'UPSTREAM_UNAVAILABLE' };

function statusIn(text: string): number | undefined {
  const match = PATTERNS.statusInText.exec(text);
  return match ? Number(match[1] ?? match[2] ?? match[3]) : undefined;
}

/** The earliest sentence decides, since later ones tend to guess at causes and give advice. */
function firstMatch(list: readonly string[]): Wording | undefined {
  for (const sentence of list) {
    const found = WORDINGS.find((wording) => !wording.weak && wording.pattern.test(sentence));
    if (found) return found;
  }
  return WORDINGS.find((wording) => wording.weak && says(list, wording));
}

function corrected(verdict: Verdict | undefined, list: readonly string[]): Verdict | undefined {
  if (!verdict) return undefined;
  const applies = (wording: Wording) => wording === verdict || wording.over?.includes(verdict.code);
  return WORDINGS.find((wording) => applies(wording) && (wording === verdict || says(list, wording))) ?? verdict;
}

const says = (list: readonly string[], { pattern }: Wording): boolean =>
  list.some((sentence) => pattern.test(sentence));
