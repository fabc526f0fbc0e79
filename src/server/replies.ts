import { randomUUID } from 'node:crypto';
import type { Report } from '../dialects/dialect.js';
import type { Unrouted } from '../edge/service.js';
import { codeSlug, isCode } from '../errors/codes.js';
import type { Failure } from '../errors/failure.js';
import { type Call, isKeyed } from '../guards/call.js';
import type { Failed, Outcome } from '../guards/outcome.js';
import { asObject, isObject, type JsonObject } from '../protocol/json.js';
import { type Era, META, type RequestId } from '../protocol/messages.js';
import type { Inbound, Reply } from '../relay/inbound.js';
import { serverInfo } from '../relay/introduction.js';
import type { Setup } from './setup.js';

/** Stands in for the error pages where nothing serves them. */
const REFERENCE = new URL('../../docs/errors.md', import.meta.url).href;
const REPLAYED = { [META.replayed]: true };

/** What is known of a routed request beyond its message. */
export type Routed = Pick<Call, 'requestId'> & { readonly call?: Call; readonly tool?: string };

/** Writes outcomes as the caller's era and the configured dialect have them. */
export function reply(setup: Setup, inbound: Inbound, outcome: Outcome, { requestId, call, tool }: Routed): Reply {
  const { request, era, caller, outlet, baseUrl } = inbound;
  if (outcome.type !== 'failure')
    return { status: 200, body: resultMessage(setup, era, request.id, outcome.result, outcome) };
  const report = {
    stage: request.method === 'tools/call' ? 'tool' : 'relay',
    era,
    canSetStatus: outlet.canSetStatus,
    canStepUp: caller.canStepUp && outcome.lacksScope === true,
    keyed: call !== undefined && isKeyed(call),
    upstream: outcome.upstream,
    hasOutputSchema: call?.tool.description.outputSchema !== undefined,
  } as const;
  return failureReply(setup, outcome, report, { id: request.id, baseUrl, requestId, tool });
}

export function refusal(
  setup: Setup,
  failure: Failure,
  { baseUrl, canSetStatus, id, era = 'legacy' }: Unrouted,
): Reply {
  const report = { stage: 'request', era, canSetStatus, canStepUp: false, keyed: false } as const;
  return failureReply(setup, { type: 'failure', failure }, report, { id, baseUrl, requestId: randomUUID() });
}

function failureReply(
  setup: Setup,
  outcome: Failed,
  report: Omit<Report, 'envelope'>,
  { id, baseUrl, requestId, tool }: Pick<Unrouted, 'id' | 'baseUrl'> & Routed,
): Reply {
  const { failure } = outcome;
  const { code, message, retryable, retryAfterMs, effect, details } = failure;
  const page = isCode(code) ? code : 'TOOL_FAILED';
  const docsUrl =
    baseUrl === undefined ? `${REFERENCE}#${page.toLowerCase()}` : `${baseUrl}/docs/errors/${codeSlug(page)}`;
  const envelope = {
    code,
    message,
    status: failure.status,
    retryable,
    retryAfterMs,
    effect,
    requestId,
    tool,
    docsUrl,
    details,
  };
  const encoded = setup.dialect.encode({ envelope, ...report });

  const { status } = encoded;
  const headers: Record<string, string> = {};
  if (retryAfterMs !== undefined) headers['retry-after'] = `${Math.ceil(retryAfterMs / 1000)}`;
  if (status === 401 || (status === 403 && outcome.lacksScope))
    headers['www-authenticate'] = setup.authenticator.challenge(failure, baseUrl ?? '');
  if (outcome.replayed) headers['belay-replayed'] = 'true';

  if ('body' in encoded) return { status, headers, body: encoded.body };
  if ('result' in encoded)
    return { status, headers, body: resultMessage(setup, report.era, id, encoded.result, outcome) };
  const { error } = encoded;
  const data = outcome.replayed ? { ...asObject(error.data), ...REPLAYED } : error.data;
  return { status, headers, body: { jsonrpc: '2.0', id: id ?? null, error: { ...error, data } } };
}

function resultMessage(
  setup: Setup,
  era: Era,
  id: RequestId | undefined,
  given: JsonObject,
  { type, replayed }: Outcome,
): JsonObject {
  const result = { ...given };
  if (replayed) result._meta = { ...asObject(result._meta), ...REPLAYED };
  if (era === 'modern') {
    result.resultType = type === 'input' ? 'input_required' : 'complete';
    result._meta = { ...asObject(result._meta), [META.serverInfo]: serverInfo(setup.servers) };
  } else {
    if (result.resultType !== undefined) result.resultType = undefined;
    // Only the modern era allows other values here.
    if (result.structuredContent !== undefined && !isObject(result.structuredContent))
      result.structuredContent = undefined;
  }
  return { jsonrpc: '2.0', id, result };
}
