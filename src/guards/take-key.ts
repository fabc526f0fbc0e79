import { hash } from 'node:crypto';
import { asObject, type JsonObject } from '../protocol/json.js';
import { KEY_ARGUMENT, META } from '../protocol/messages.js';
import type { Call, Guard, Tool } from './call.js';
import { refuse } from './outcome.js';

const LONGEST_KEY = 255;

export const declaresKey = (schema: JsonObject): boolean => asObject(schema.properties)?.[KEY_ARGUMENT] !== undefined;

export function withoutKey(args: JsonObject): JsonObject {
  if (args[KEY_ARGUMENT] === undefined) return args;
  const { [KEY_ARGUMENT]: _, ...rest } = args;
  return rest;
}

/** Moves the idempotency key from wherever it came to `call.key`. */
export function takeKey({ description, policy }: Tool, local: boolean): Guard {
  const declared = declaresKey(description.inputSchema);
  return (call, next) => {
    const argument = call.args[KEY_ARGUMENT];
    if (!declared || policy.kind === 'write') call.args = withoutKey(call.args);
    if (policy.kind === 'read') return next(call);

    let key: string | undefined;
    // The header's own specification puts its value in quotes, and most senders do not.
    for (const given of [call.meta[META.key], call.keyHeader?.replace(/^"(.*)"$/, '$1'), argument]) {
      if (given == null || given === '') continue;
      if (typeof given !== 'string') return invalid('must be a string');
      if (given.length > LONGEST_KEY) return invalid(`must be at most ${LONGEST_KEY} characters`);
      if (key !== undefined && key !== given) return invalid('was given twice, with different values');
      key = given;
    }
    if (key === undefined) return policy.idempotency === 'required' ? refuse('IDEMPOTENCY_REQUIRED') : next(call);
    call.key = key;
    if (declared) call.args = { ...call.args, [KEY_ARGUMENT]: local ? key : upstreamKey(call) };
    return next(call);
  };
}

const invalid = (message: string) =>
  refuse('INVALID_INPUT', `The idempotency key ${message}.`, {
    details: { issues: [{ path: KEY_ARGUMENT, message }] },
  });

/** An upstream sees all callers as one, so their keys must not meet there. A UUID's shape suits the most schemas. */
const upstreamKey = ({ caller, key }: Call): string =>
  hash('sha256', JSON.stringify([caller.id, key])).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
