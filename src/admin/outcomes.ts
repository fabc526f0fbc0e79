import { CODES } from '../errors/codes.js';
import { NOT_FAILURES } from '../stores/audit-chunk.js';

const KNOWN: ReadonlySet<string> = new Set([...NOT_FAILURES, ...Object.keys(CODES)]);

export const isFailure = (outcome: string): boolean => !NOT_FAILURES.has(outcome);

export const isKnownOutcome = (outcome: string): boolean => KNOWN.has(outcome);

/** Tools may make up any code, so those that are not Belay's are counted together. */
export const outcomeLabel = (outcome: string): string => (isKnownOutcome(outcome) ? outcome : 'OTHER');
