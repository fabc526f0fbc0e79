import { ExactNumber, isObject, type JsonObject } from './json.js';
import type { Answer, RequestId, RpcError, RpcNotification, RpcRequest } from './messages.js';

export type Message =
  | ({ readonly type: 'request' } & RpcRequest)
  | ({ readonly type: 'notification' } & RpcNotification)
  | { readonly type: 'response'; readonly id: RequestId | undefined; readonly answer: Answer };

export const isRequestId = (id: unknown): id is RequestId =>
  typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber;

/** A map key under which `1` and `"1"` differ. */
export const idKey = (id: RequestId): string | number =>
  typeof id === 'string' ? `"${id}` : typeof id === 'number' ? id : id.text;

/** Undefined for anything that is not a JSON-RPC message. */
export function classify(value: unknown): Message | undefined {
  if (!isObject(value) || value.jsonrpc !== '2.0') return undefined;
  const { id, method, result, error } = value;
  if (typeof method === 'string') {
    if (value.params != null && !isObject(value.params)) return undefined;
    const params = (value.params ?? undefined) as JsonObject | undefined;
    if (id === undefined) return { type: 'notification', method, params };
    return isRequestId(id) ? { type: 'request', id, method, params } : undefined;
  }
  const answered = isRequestId(id) ? id : undefined;
  if (isRpcError(error)) return { type: 'response', id: answered, answer: { error } };
  return isObject(result) ? { type: 'response', id: answered, answer: { result } } : undefined;
}

const isRpcError = (error: unknown): error is RpcError =>
  isObject(error) && typeof error.code === 'number' && typeof error.message === 'string';

export const rpcError = (code: number, message: string, data?: unknown): { error: RpcError } => ({
  error: { code, message, data },
});
