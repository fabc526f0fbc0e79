import { randomBytes } from 'node:crypto';
import { digest } from '../protocol/canonical.js';
import { asObject, type JsonObject } from '../protocol/json.js';

// An id carries what another instance needs in order to adopt its session, so that calls need no affinity. It grants
// nothing: every request is authenticated, and the checksum only tells an id of this caller's from any other text.

/** One bit each, so new ones go last. */
const CAPABILITIES = [
  ['elicitation'],
  ['elicitation', 'form'],
  ['elicitation', 'url'],
  ['sampling'],
  ['sampling', 'tools'],
  ['sampling', 'context'],
  ['roots'],
] as const;

export const randomTag = (bytes: number): string => randomBytes(bytes).toString('base64url');

export function newSessionId(instance: string, callerId: string, capabilities: JsonObject): string {
  const bits = CAPABILITIES.reduce((sum, [name, part], bit) => {
    const declared = part ? asObject(capabilities[name])?.[part] : capabilities[name];
    return declared ? sum | (1 << bit) : sum;
  }, 0);
  return withChecksum(`1.${instance}.${randomTag(16)}.${bits}`, callerId);
}

/** Undefined for an id that no Belay gave to this caller. */
export function readSessionId(
  id: string,
  callerId: string,
): { instance: string; capabilities: JsonObject } | undefined {
  const [, body, instance, bits] = /^(1\.([\w-]{1,22})\.[\w-]{22}\.(\d{1,9}))\./.exec(id) ?? [];
  if (!body || !instance || withChecksum(body, callerId) !== id) return undefined;
  const capabilities: Record<string, JsonObject> = {};
  CAPABILITIES.forEach(([name, part], bit) => {
    if (Number(bits) & (1 << bit)) capabilities[name] = { ...capabilities[name], ...(part && { [part]: {} }) };
  });
  return { instance, capabilities };
}

const withChecksum = (body: string, callerId: string) => `${body}.${digest(body + callerId)}`;
