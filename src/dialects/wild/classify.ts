import { CODES, type Code } from '../../errors/codes.js';
import { lookUp } from '../fields.js';
import { HINTS, NAME_HINTS } from './hints.js';
import type { Verdict, Wording } from './phrases.js';
import { DOOR_RPC_CODES, LONGEST_WINDOW_MS, LOOSE_RPC_CODES, PATTERNS, STATUSES } from './rules.js';
import type { Signals } from './signals.js';
import { waitInText } from './wait.js';
import { WORDINGS } from './wording.js';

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

/** A status gives the first verdict, then names and then prose each may give one or correct it. Hints come last. */
export function classify(signals: Signals, httpStatus: number): Classification {
  const prose = withoutNames(signals.prose);
  const lower = prose.toLowerCase();
  const status =
    httpStatus >= 400
      ? httpStatus
      : (signals.status ??
        statusIn(PATTERNS.statusInText, lower) ??
        statusIn(PATTERNS.statusInRpcCode, String(signals.rpcCode)));
  const rpcCode = signals.rpcCode ?? Number(PATTERNS.rpcCodeInText.exec(lower)?.[1]);
  const coded = status === undefined ? lookUp(DOOR_RPC_CODES, rpcCode) : byStatus(status);
  const names = sentences(signals.names.join('\n'));

  // Many APIs answer every failure with 400 and name the real one in a field.
  let verdict = coded && coded.code !== 'INVALID_INPUT' ? coded : (firstMatch(names) ?? coded);
  const words = sentences(prose);
  verdict = corrected(corrected(verdict, names) ?? firstMatch(words), words);
  verdict ??= firstSaid(NAME_HINTS, names) ?? firstSaid(HINTS, names) ?? firstSaid(HINTS, words);
  verdict ??= lookUp(LOOSE_RPC_CODES, rpcCode);

  const told = signals.waitMs ?? waitInText(lower, signals.now);
  // A refusal that says when to come back is a rate limit, whatever it is called.
  const spent = verdict?.code === 'INSUFFICIENT_CREDIT';
  const clears = spent ? status === 429 : !verdict || verdict.code === 'NOT_PERMITTED';
  const soon = spent && (signals.retryable ?? (told !== undefined && told <= LONGEST_WINDOW_MS));
  if (soon || (clears && signals.waitMs !== undefined)) verdict = { code: 'RATE_LIMITED' };
  verdict ??= { code: 'TOOL_FAILED', transient: told !== undefined };

  const { code } = verdict;
  const transient = signals.retryable ?? verdict.transient ?? CODES[code].retryable;
  const retryAfterMs = (transient ? told : signals.waitMs) ?? (code === 'RATE_LIMITED' ? signals.resetMs : undefined);
  return { code, transient, retryAfterMs };
}

const byStatus = (status: number): Verdict =>
  lookUp(STATUSES, status) ?? { code: status < 500 ? 'INVALID_INPUT' : 'UPSTREAM_UNAVAILABLE' };

function statusIn(pattern: RegExp, text: string): number | undefined {
  const match = pattern.exec(text);
  return match ? Number(match[1] ?? match[2] ?? match[3]) : undefined;
}

/** The earliest sentence decides, since later ones tend to guess at causes and give advice. */
function firstMatch(list: readonly string[]): Wording | undefined {
  for (const sentence of list) {
    const found = firstSaid(WORDINGS, [sentence]);
    if (found) return found;
  }
  return undefined;
}

/** A wording that agrees with the verdict shields it from the corrections further down the table. */
function corrected(verdict: Verdict | undefined, list: readonly string[]): Verdict | undefined {
  if (!verdict) return undefined;
  const relevant = WORDINGS.filter(({ code, over }) => code === verdict.code || over?.includes(verdict.code));
  const found = firstSaid(relevant, list);
  return found?.code === verdict.code ? { ...verdict, ...found } : (found ?? verdict);
}

const firstSaid = (wordings: readonly Wording[], list: readonly string[]): Wording | undefined =>
  wordings.find(({ pattern }) => list.some((sentence) => pattern.test(sentence)));
