import type { Tool } from '../guards/call.js';
import { declaresKey } from '../guards/take-key.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { type AdvertisedPolicy, type Era, KEY_ARGUMENT, META, type ToolDescription } from '../protocol/messages.js';

const KEY_SCHEMA = {
  type: 'string',
  maxLength: 255,
  description: 'A value that is unique to this change, such as a UUID. Send the same one again when retrying it.',
};

/** A tool as callers are told of it. */
export function listed(tool: Tool, local: boolean, durable: boolean): ToolDescription {
  const { name, description, policy } = tool;
  const { kind, scopes, feature, timeoutMs, maxTimeoutMs, rateLimit } = policy;
  const idempotency = kind === 'read' ? 'off' : policy.idempotency;
  const advertised: AdvertisedPolicy = {
    kind,
    scopes,
    feature,
    idempotency,
    durable,
    timeoutMs,
    maxTimeoutMs,
    rateLimit: rateLimit ?? undefined,
  };
  const { execution: _tasks, ...rest } = description;
  const hinted = description.annotations?.readOnlyHint === true;
  // Hosts ask before a write by this hint, so it follows the policy.
  const annotations =
    local || hinted !== (kind === 'read')
      ? { ...description.annotations, readOnlyHint: kind === 'read' }
      : description.annotations;
  return {
    ...rest,
    name,
    annotations,
    inputSchema: inputSchema(tool, idempotency),
    _meta: { ...asObject(description._meta), [META.policy]: advertised },
  };
}

function inputSchema({ description, policy }: Tool, mode: AdvertisedPolicy['idempotency']): JsonObject {
  const schema = { ...description.inputSchema };
  // Belay fills these in.
  if (Array.isArray(schema.required))
    schema.required = schema.required.filter((name) => !Object.hasOwn(policy.identity, name));
  if ((mode === 'required' || mode === 'derive') && !declaresKey(schema)) {
    schema.properties = { ...asObject(schema.properties), [KEY_ARGUMENT]: KEY_SCHEMA };
  }
  return schema;
}

/** Legacy clients refuse a whole list in which one output schema is not an object's. */
export const listedIn = (era: Era, tool: ToolDescription): ToolDescription =>
  era === 'legacy' && tool.outputSchema && tool.outputSchema.type !== 'object'
    ? { ...tool, outputSchema: undefined }
    : tool;
