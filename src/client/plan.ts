import { randomUUID } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { ToolError } from '../errors/remote-errors.js';
import { isObject, type JsonObject } from '../protocol/json.js';
import { KEY_ARGUMENT, META } from '../protocol/messages.js';
import { DEFAULTS } from './defaults.js';
import { Fault } from './fault.js';
import type { CallOptions, KnownTool } from './options.js';

/**
 * What makes a second attempt safe: the tool only reads, the server keeps keys through a restart (`durable`) or only
 * while it runs (`volatile`), or nothing does.
 */
export type Safety = 'read' | 'durable' | 'volatile' | 'unprotected';

/** How to call one tool, worked out once from its description. */
export interface Plan {
  readonly safety: Safety;
  readonly declaresKey: boolean;
  readonly timeoutMs: number;
  readonly maxTimeoutMs: number;
  /** For the official client's `Mcp-Param` headers. With no output schema, it cannot turn a finished write into an error. */
  readonly definition: Tool;
}

const KEYED_MODES: readonly unknown[] = ['optional', 'required', 'derive'];

export function planFor({ name, annotations, inputSchema, _meta }: KnownTool): Plan {
  const advertised = _meta?.[META.policy];
  const policy = isObject(advertised) ? advertised : undefined;
  const declaresKey = isObject(inputSchema?.properties) && Object.hasOwn(inputSchema.properties, KEY_ARGUMENT);

  let safety: Safety = 'unprotected';
  if (policy?.kind ? policy.kind === 'read' : annotations?.readOnlyHint === true) safety = 'read';
  else if (!policy && declaresKey) safety = 'durable';
  else if (policy && KEYED_MODES.includes(policy.idempotency))
    safety = policy.durable === true ? 'durable' : 'volatile';

  return {
    safety,
    declaresKey,
    timeoutMs: withMargin(policy?.timeoutMs) ?? DEFAULTS.timeoutMs,
    maxTimeoutMs: withMargin(policy?.maxTimeoutMs) ?? DEFAULTS.maxTimeoutMs,
    definition: { name, inputSchema: { ...inputSchema, type: 'object' } },
  };
}

const withMargin = (limit: unknown) =>
  typeof limit === 'number' && limit > 0 ? limit + DEFAULTS.timeoutMarginMs : undefined;

/** One call's parameters, with the same key in every attempt. */
export class ToolCall {
  /** The key that the client made, if the caller gave none and the tool takes one. */
  madeKey: string | undefined;

  constructor(
    readonly name: string,
    readonly args: JsonObject,
    readonly options: CallOptions,
  ) {}

  params(plan: Plan): { name: string; arguments: JsonObject; _meta?: JsonObject } {
    const { name, args } = this;
    const { meta, idempotencyKey } = this.options;
    const [given, ...others] = [idempotencyKey, args[KEY_ARGUMENT], meta?.[META.key]].filter(
      (key) => key !== undefined && key !== null && key !== '',
    );
    if (others.some((key) => key !== given)) {
      throw new Fault(new ToolError('INVALID_INPUT', 'The call has two different idempotency keys.'), 'unsent');
    }
    const takesKey = plan.declaresKey || plan.safety === 'durable' || plan.safety === 'volatile';
    if (given === undefined && takesKey) this.madeKey ??= randomUUID();
    const key = given ?? this.madeKey;

    if (key === undefined) return { name, arguments: args, _meta: meta };
    return plan.declaresKey
      ? { name, arguments: { ...args, [KEY_ARGUMENT]: key }, _meta: meta }
      : { name, arguments: args, _meta: { ...meta, [META.key]: key } };
  }
}
