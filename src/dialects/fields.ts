import type { Effect } from '../errors/codes.js';
import { isObject, type JsonObject } from '../protocol/json.js';

// Readers for what another server sent: a field of the wrong type counts as absent.

export const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const asFlag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined);

export const fieldsOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asAmount = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;

export const asEffect = (value: unknown): Effect | undefined =>
  value === 'none' || value === 'applied' || value === 'unknown' ? value : undefined;

/** Looks a key up without finding `constructor` and its kin. */
export const lookUp = <T>(table: Readonly<Record<string, T>>, key: string | number): T | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

/** Undefined for text that is not JSON. */
export function tryJson(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
