import { EventEmitter } from 'node:events';
import type { JSONRPCMessage, JSONRPCRequest, TransportSendOptions } from '@modelcontextprotocol/client';
import { encodeHeader, mirroredName } from '../protocol/headers.js';
import { isObject, type JsonObject } from '../protocol/json.js';
import { META, RPC } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import { patiently, within } from '../runtime/waiting.js';
import { DEFAULTS } from './defaults.js';
import type { Aborter, Endpoint, Reply } from './endpoint.js';
import { readEvents, type StreamEnd } from './event-stream.js';
import { connectionFault, Fault, messageOf } from './fault.js';
import { refusalOf } from './refusal.js';
import { isResponse, readJson, Wire, writeMessage } from './wire.js';

const EVENT_STREAM = 'text/event-stream';
/** The official SDK's Node adapter sends no headers until a stream has something to say. */
const OPENING_MS = 250;
const isStream = (reply: Reply) => reply.status === 200 && reply.headers['content-type']?.startsWith(EVENT_STREAM);

function abort(aborter: Aborter | undefined): void {
  if (!aborter) return;
  aborter.aborted = true;
  aborter.emit('abort');
}

/** Streamable HTTP, in both eras. */
export class HttpWire extends Wire {
  readonly hasPerRequestStream = true;
  sessionId: string | undefined;
  #sessionLost = false;
  #version: string | undefined;
  /** Everything in flight, requests by their id. */
  readonly #open = new Map<unknown, Aborter>();
  readonly #notices = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly clock: Clock,
  ) {
    super();
  }

  async start(): Promise<void> {}

  setProtocolVersion(version: string): void {
    this.#version = version;
  }

  protected async transmit(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const body = writeMessage(message);
    const headers = this.#headers({ ...options?.headers, 'content-type': 'application/json' });
    if (!('method' in message && 'id' in message)) return this.#notify(message, headers, body);

    const version = message.params?._meta?.[META.protocolVersion];
    if (typeof version === 'string') {
      headers['mcp-protocol-version'] = version;
      headers['mcp-method'] = message.method;
      const name = mirroredName(message.method, message.params);
      if (name !== undefined) headers['mcp-name'] = encodeHeader(name);
    }
    return this.#tracked(message.id, async (aborter) => {
      options?.requestSignal?.addEventListener('abort', () => abort(aborter));
      const reply = await this.endpoint.request('POST', headers, aborter, body);
      if (message.method === 'initialize') this.sessionId = reply.headers['mcp-session-id'];
      if (isStream(reply)) this.settle(message.method, await this.#streamed(message, reply, aborter), reply.headers);
      else this.#plain(message, reply, await reply.body.text());
    }).catch((fault: Fault) => {
      // An earlier round of this call did reach the tool.
      const continued = message.params?.requestState !== undefined || message.params?.inputResponses !== undefined;
      throw continued && fault.delivery === 'unsent' ? fault.as('answered') : fault;
    });
  }

  override async listen(): Promise<void> {
    if (!this.sessionId) return;
    const opening = new Promise<void>((opened) => {
      this.#tracked(Symbol(), async (aborter) => {
        const reply = await this.endpoint.request('GET', this.#headers(), aborter);
        opened();
        if (!isStream(reply)) return void (await reply.body.dump());
        await readEvents(reply.body, (data, closed) => closed && this.#inbound(readJson(data))).finally(() => {
          this.stale = true;
        });
      }).catch(() => opened());
    });
    await patiently(OPENING_MS, opening);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    // A cancellation that is on its way must arrive before its session ends.
    await within(this.clock, DEFAULTS.closeStepMs, Promise.allSettled(this.#notices));
    if (this.sessionId && !this.#sessionLost) {
      const goodbye = this.#tracked(Symbol(), async (aborter) => {
        await (await this.endpoint.request('DELETE', this.#headers(), aborter)).body.dump();
      });
      await within(this.clock, DEFAULTS.closeStepMs, Promise.allSettled([goodbye]));
    }
    for (const aborter of this.#open.values()) abort(aborter);
    this.onclose?.();
  }

  #headers(headers: Record<string, string> = {}): Record<string, string> {
    headers.accept = `application/json, ${EVENT_STREAM}`;
    if (this.sessionId) headers['mcp-session-id'] = this.sessionId;
    if (this.#version) headers['mcp-protocol-version'] = this.#version;
    return headers;
  }

  async #tracked(id: unknown, exchange: (aborter: Aborter) => Promise<void>): Promise<void> {
    const aborter = new EventEmitter();
    this.#open.set(id, aborter);
    try {
      await exchange(aborter);
    } catch (cause) {
      if (cause instanceof Fault) throw cause;
      throw connectionFault('broken', `The connection broke before the answer: ${messageOf(cause)}`, { cause });
    } finally {
      this.#open.delete(id);
    }
  }

  /** Posts a notification, or a response to the server's own request. */
  #notify(message: JSONRPCMessage, headers: Record<string, string>, body: string): Promise<void> {
    if ('method' in message && message.method === 'notifications/cancelled') {
      abort(this.#open.get(message.params?.requestId));
    }
    const posted = this.#tracked(Symbol(), async (aborter) => {
      const cancel = this.clock.after(DEFAULTS.connectTimeoutMs, () => abort(aborter));
      try {
        const { status, headers: received, body: answer } = await this.endpoint.request('POST', headers, aborter, body);
        const text = await answer.text();
        if (status >= 300) throw refusalOf({ status, headers: received, body: text }, this.sessionId);
      } finally {
        cancel();
      }
    }).finally(() => this.#notices.delete(posted));
    this.#notices.add(posted);
    return posted;
  }

  #plain(request: JSONRPCRequest, { status, headers }: Reply, body: string): void {
    const message = readJson(body);
    if (status < 300 && answers(message, request)) {
      this.settle(request.method, { ...message, id: request.id }, headers);
      return;
    }
    const fault = refusalOf({ status, headers, body }, this.sessionId);
    const rpcError = isObject(message) ? message.error : undefined;
    this.#sessionLost ||= fault.sessionLost;
    if (request.method !== 'server/discover' && (fault.sessionLost || changedEra(status, rpcError))) this.stale = true;
    this.refuse(request.method, request.id, fault, rpcError, status);
  }

  /** Reads a stream up to its answer. A legacy server may end the stream on purpose and have the client ask for the rest. */
  #streamed(request: JSONRPCRequest, first: Reply, aborter: Aborter): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      let answered = false;
      const read = (reply: Reply) =>
        readEvents(reply.body, (data, closed) => {
          if (answered) return;
          const message = readJson(data);
          if (!answers(message, request)) return closed ? this.#inbound(message) : undefined;
          answered = true;
          resolve({ ...message, id: request.id });
          release(reply, aborter);
        });
      const follow = async () => {
        let end: StreamEnd = await read(first);
        while (!answered && end.lastEventId && this.sessionId) {
          const { lastEventId, retryMs = 0 } = end;
          await within(this.clock, retryMs, new Promise((resolve) => aborter.once('abort', resolve)));
          const reply = await this.endpoint.request('GET', this.#headers({ 'last-event-id': lastEventId }), aborter);
          end = isStream(reply) ? { retryMs, ...(await read(reply)) } : ((await reply.body.dump()) ?? {});
        }
        if (!answered) throw connectionFault('broken', 'The stream ended before the answer.');
      };
      follow().catch((error) => reject(error instanceof Fault ? error.as('broken') : error));
    });
  }

  #inbound(message: unknown): void {
    if (isObject(message) && 'method' in message) this.deliver(message);
  }
}

/** An error that a server could not tie to a request still belongs to the request that it came back on. */
const answers = (message: unknown, request: JSONRPCRequest): message is JsonObject =>
  isResponse(message) && (message.id === request.id || ((message.id ?? null) === null && 'error' in message));

/** How servers of either era turn away a request of the other: a deploy has changed this one. */
const changedEra = (status: number, rpcError: unknown) =>
  status === 400 && isObject(rpcError) && (rpcError.code === RPC.unsupportedVersion || rpcError.code === -32000);

/** A stream that ends by itself keeps its connection for the next call. One left open would hold the process. */
function release({ body }: Reply, aborter: Aborter): void {
  const timer = setTimeout(() => abort(aborter), DEFAULTS.closeStepMs).unref();
  body.once('close', () => clearTimeout(timer));
}
