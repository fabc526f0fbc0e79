import { hash } from 'node:crypto';

/** Hex, as `sha256` in the config has it. */
export const sha256 = (text: string): string => hash('sha256', text);
