import type { JSONRPCMessage, Transport, TransportSendOptions } from '@modelcontextprotocol/client';
import { decodeFailure } from '../dialects/decode.js';
import { TRANSIENT_STATUSES } from '../errors/codes.js';
import { ToolError } from '../errors/remote-errors.js';
import { isObject, type JsonObject, parseJson, writeJson } from '../protocol/json.js';
import { withBigints } from '../protocol/numbers.js';
import { Fault, messageOf } from './fault.js';

/** Callers get any fraction as a double, so only a long run of digits before a point can need more. */
const LONG_INTEGER = /(?<![.\d])\d{16}/;

/** JSON as callers want it, with long integers as `bigint`. Undefined if the text is not JSON. */
export function readJson(text: string): unknown {
  try {
    return LONG_INTEGER.test(text) ? withBigints(parseJson(text)) : JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function writeMessage(message: JSONRPCMessage): string {
  try {
    return writeJson(message);
  } catch (cause) {
    const error = new ToolError('INVALID_INPUT', `The arguments are not JSON: ${messageOf(cause)}`, { cause });
    throw new Fault(error, 'unsent');
  }
}

/** Goes out as `tools/list`. Under that name, the official client refuses a whole list for one odd tool. */
export const UNCHECKED_LIST = 'belay/tools/list';

export const isResponse = (message: unknown): message is JsonObject =>
  isObject(message) && !('method' in message) && (isObject(message.result) || isObject(message.error));

/**
 * What both transports share. They stand in for the official ones, which hide a failure's status and headers, round
 * long integers and wait out a cut stream. `send` settles when its request is answered, and rejects with a `Fault`,
 * which the official client hands on untouched.
 */
export abstract class Wire implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  onerror?: (error: Error) => void;
  /** Set once new requests need a new connection. */
  stale = false;
  /** Set if the server died of the probe, as some older ones do. */
  diedOfProbe = false;
  /** Whether to try the older handshake after this refusal of the probe. */
  mayFallBack: (refusal: Fault) => boolean = () => true;

  abstract start(): Promise<void>;
  protected abstract transmit(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
  abstract close(): Promise<void>;

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const unchecked = 'method' in message && message.method === UNCHECKED_LIST;
    return this.transmit(unchecked ? { ...message, method: 'tools/list' } : message, options);
  }

  /** Opens whatever channel the server needs in order to start requests of its own. */
  async listen(): Promise<void> {}

  protected deliver(message: JsonObject): void {
    this.onmessage?.(message as JSONRPCMessage);
  }

  /** Hands on a successful response, and throws for a failed one. */
  protected settle(method: string, response: JsonObject, headers: Record<string, string> = {}): void {
    const { id, result } = response;
    if (isObject(result) && result.isError !== true) {
      this.deliver({ jsonrpc: '2.0', id, result });
      return;
    }
    const error = decodeFailure({ status: 200, headers, body: writeJson(response) }) ?? new ToolError('TOOL_FAILED');
    this.refuse(method, id, new Fault(error, 'answered'), response.error);
  }

  /** A refused probe means an older server, unless the refusal is about the caller or the moment. */
  protected refuse(method: string, id: unknown, fault: Fault, rpcError: unknown, status = 200): void {
    const { code, retryable, requestId } = fault.error;
    const passing = code === 'RATE_LIMITED' || TRANSIENT_STATUSES.includes(status) || (retryable && requestId);
    if (method !== 'server/discover' || passing || status === 401 || status === 403) throw fault;
    if (!this.mayFallBack(fault)) throw fault;
    const wellFormed = isObject(rpcError) && Number.isInteger(rpcError.code) && typeof rpcError.message === 'string';
    this.deliver({ jsonrpc: '2.0', id, error: wellFormed ? rpcError : { code: -32601, message: fault.message } });
  }
}
