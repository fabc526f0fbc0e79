import type { ServerSettings } from '../config/types.js';
import { decodeAnswer } from '../dialects/decode.js';
import { failure } from '../errors/failure.js';
import type { Call } from '../guards/call.js';
import { failedAs, type Outcome, refuse } from '../guards/outcome.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { type Answer, RPC } from '../protocol/messages.js';
import type { Reply } from './wires/wire.js';

/** Errors that turn a request away before its tool does anything. */
const BEFORE_THE_TOOL = new Set<number>([
  RPC.methodNotFound,
  RPC.invalidParams,
  RPC.headerMismatch,
  RPC.missingCapability,
  RPC.unsupportedVersion,
  RPC.legacyUrlElicitation,
]);

/** What an upstream's reply means for a call. */
export function interpret(call: Call, reply: Reply, { failureWhen }: ServerSettings, roots: boolean): Outcome {
  const { kind } = call.tool.policy;
  if ('failure' in reply) return { type: 'failure', failure: failedAs(kind, reply.failure), breakage: reply.breakage };

  const { answer, bytes } = reply;
  const failed = (upstream: Answer, effect: 'none' | 'unknown'): Outcome => {
    const decoded = decodeAnswer(upstream) ?? failure('TOOL_FAILED');
    return {
      type: 'failure',
      failure: failedAs(kind, failure(decoded.code, decoded.message, { ...decoded, effect })),
      upstream,
      bytes,
    };
  };
  if ('error' in answer) return failed(answer, BEFORE_THE_TOOL.has(answer.error.code) ? 'none' : 'unknown');

  const { result } = answer;
  if (result.resultType === 'input_required') {
    const questions = Object.values(asObject(result.inputRequests) ?? {});
    if (roots || !questions.some((question) => asObject(question)?.method === 'roots/list'))
      return { type: 'input', result, bytes };
    return refuse('NOT_PERMITTED', 'The tool asked for roots, which are not relayed to its server.', {
      details: { reason: 'ROOTS_NOT_RELAYED' },
    });
  }
  if (result.isError === true) return failed(answer, 'unknown');
  if (failureWhen && call.method === 'tools/call' && matches(result, failureWhen))
    return failed({ result: { ...result, isError: true } }, 'unknown');
  return { type: 'result', result, bytes };
}

/** An API's error is short, and a long text is not worth parsing to find that it is not one. */
const LONGEST_ERROR = 16_384;

function matches({ content, structuredContent }: JsonObject, members: Readonly<JsonObject>): boolean {
  const text = Array.isArray(content) ? asObject(content[0])?.text : undefined;
  return [structuredContent, parsed(text)].some((body) =>
    Object.entries(members).every(([name, value]) => asObject(body)?.[name] === value),
  );
}

function parsed(text: unknown): unknown {
  try {
    return typeof text === 'string' && text.length <= LONGEST_ERROR ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
