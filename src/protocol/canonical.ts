import { hash } from 'node:crypto';
import { ExactNumber, isObject } from './json.js';

/** The same text for equal values, whatever the order of their members. Stored fingerprints depend on it. */
export function canonical(value: unknown): string {
  if (value instanceof ExactNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  let members = '';
  for (const key of Object.keys(value).sort()) members += `${JSON.stringify(key)}:${canonical(value[key])},`;
  return `{${members}}`;
}

/** 132 bits of SHA-256. */
export const digest = (text: string): string => hash('sha256', text, 'base64url').slice(0, 22);
