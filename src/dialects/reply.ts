import { createParser } from 'eventsource-parser';
import { isObject, type JsonObject } from '../protocol/json.js';
import type { RpcError } from '../protocol/messages.js';
import { systemClock } from '../runtime/clock.js';
import { asText, fieldsOf, tryJson } from './fields.js';

export interface HttpAnswer {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string | readonly string[] | undefined>>;
  readonly body?: string;
  /** The time of the answer in milliseconds since the epoch, for a wait that is given as a moment. */
  readonly now?: number;
}

/** An answer, taken apart. At most one of `result`, `error` and `json` is set. */
export interface Reply {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly now: number;
  readonly text: string;
  readonly result?: JsonObject;
  readonly error?: RpcError;
  /** A body that is JSON but not JSON-RPC. */
  readonly json?: unknown;
  /** A 2xx stream or JSON text that ended before its answer. */
  readonly cut: boolean;
}

export function readReply({ status, headers: given = {}, body = '', now = systemClock.now() }: HttpAnswer): Reply {
  const headers = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) =>
      value === undefined ? [] : [[name.toLowerCase(), String(value)]],
    ),
  );
  // This also drops a byte order mark.
  const text = body.trimStart();
  const parsed = tryJson(text);
  const streamed =
    parsed === undefined &&
    (/^(?:event:|data:|id:|retry:|:)/.test(text) ||
      (status < 300 && /event-stream/.test(headers['content-type'] ?? '')));
  const answer = (streamed ? events(text) : [parsed].flat()).map(answerIn).findLast(Boolean);
  const cut = status < 300 && !answer && parsed === undefined && (streamed || text.startsWith('{'));
  return { status, headers, now, text, cut, ...(answer ?? { json: parsed }) };
}

function events(text: string): unknown[] {
  const messages: unknown[] = [];
  createParser({ onEvent: ({ data }) => messages.push(tryJson(data)) }).feed(`${text}\n\n`);
  return messages;
}

function answerIn(message: unknown): Pick<Reply, 'result' | 'error'> | undefined {
  if (!isObject(message)) return undefined;
  const { error, result } = message;
  // Some serialisers write an error of zero values beside a result.
  const blank = isObject(result) && !fieldsOf(error).code && !fieldsOf(error).message;
  // Google's and many other APIs' errors have a numeric `code` too, but a positive one.
  if (!blank && isObject(error) && typeof error.code === 'number' && ('jsonrpc' in message || error.code < 0)) {
    return { error: { ...error, code: error.code, message: asText(error.message) ?? '' } };
  }
  return isObject(result) && ('jsonrpc' in message || 'content' in result) ? { result } : undefined;
}

export const textsOf = ({ content }: JsonObject): string[] =>
  Array.isArray(content) ? content.flatMap((block) => asText(fieldsOf(block).text) ?? []) : [];
