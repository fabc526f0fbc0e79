import { type Envelope, failure } from '../errors/failure.js';
import { isObject, type JsonObject } from '../protocol/json.js';
import { type Era, META, RPC, type RpcError } from '../protocol/messages.js';
import { advice } from './advice.js';
import type { Decoded, Dialect, Encoded, Report } from './dialect.js';
import { asAmount, asEffect, asText, fieldsOf } from './fields.js';

/** Holds an upstream's `data` when that is not an object, and so has no room for the envelope. */
const UPSTREAM_DATA = 'belay/data';

/** The errors whose HTTP status the modern era fixes at 400. */
const BAD_REQUESTS: readonly number[] = [RPC.headerMismatch, RPC.missingCapability, RPC.unsupportedVersion];

/** Valid MCP throughout, so that stock clients and models can read it. */
export const belay: Dialect = {
  name: 'belay',
  encode(report) {
    const { envelope, stage, upstream, canSetStatus } = report;
    if (upstream) {
      return 'error' in upstream ? upstreamError(upstream.error, report) : upstreamResult(upstream.result, report);
    }
    const text = advice(envelope, report.keyed);
    const stepUp = report.canStepUp && envelope.code === 'SCOPE_INSUFFICIENT';
    const status = canSetStatus && (stage === 'request' || stepUp) ? envelope.status : 200;
    if (stage !== 'tool' || status !== 200) {
      return { status, error: { code: RPC.belay, message: text, data: envelope } };
    }
    if (envelope.code === 'TOOL_NOT_FOUND' && envelope.effect === 'none') {
      return { status, error: { code: RPC.invalidParams, message: text, data: envelope } };
    }
    return { status, result: { content: [{ type: 'text', text }], isError: true, _meta: { [META.error]: envelope } } };
  },
};

function upstreamResult(result: JsonObject, { envelope, era, hasOutputSchema }: Report): Encoded {
  const { structuredContent, ...rest } = result;
  // The v1 client checks even a failure's structured content against the schema, and throws the whole answer away.
  const moves = era === 'legacy' && hasOutputSchema && structuredContent !== undefined;
  const _meta = {
    ...fieldsOf(result._meta),
    [META.error]: moves ? withDetails(envelope, { structuredContent }) : envelope,
  };
  return { status: 200, result: { content: [], ...(moves ? rest : result), isError: true, _meta } };
}

function upstreamError(error: RpcError, { envelope, era, stage, canSetStatus }: Report): Encoded {
  const code = codeInEra(error.code, era);
  const data = {
    ...(isObject(error.data) ? error.data : error.data !== undefined && { [UPSTREAM_DATA]: error.data }),
    [META.error]: code === error.code ? envelope : withDetails(envelope, { rpcCode: error.code }),
  };
  const status = era === 'modern' && canSetStatus ? modernStatus(code, stage) : 200;
  return { status, error: { code, message: error.message, data } };
}

/** The modern era keeps -32020 to -32099 for the codes that it defines, and has retired -32002. */
function codeInEra(code: number, era: Era): number {
  if (era === 'legacy') return code;
  if (code === RPC.legacyResourceNotFound) return RPC.invalidParams;
  return code <= -32020 && code >= -32099 && !BAD_REQUESTS.includes(code) ? RPC.belay : code;
}

function modernStatus(code: number, stage: Report['stage']): number {
  if (BAD_REQUESTS.includes(code)) return 400;
  return code === RPC.methodNotFound && stage === 'relay' ? 404 : 200;
}

const withDetails = (envelope: Envelope, more: JsonObject): Envelope => ({
  ...envelope,
  details: { ...envelope.details, ...more },
});

/** Reads an envelope. */
export function decodeBelay(value: unknown): Decoded | undefined {
  if (!isObject(value)) return undefined;
  const { code, retryable } = value;
  const effect = asEffect(value.effect);
  if (typeof code !== 'string' || typeof retryable !== 'boolean' || !effect) return undefined;
  return {
    ...failure(code, asText(value.message), {
      status: asAmount(value.status),
      retryable,
      retryAfterMs: asAmount(value.retryAfterMs),
      effect,
      details: fieldsOf(value.details),
    }),
    wireCode: code,
    requestId: asText(value.requestId),
    tool: asText(value.tool),
    docsUrl: asText(value.docsUrl),
  };
}
