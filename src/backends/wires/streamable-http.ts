import { argumentHeaders, encodeHeader, header, mirroredName } from '../../protocol/headers.js';
import { asObject, type JsonObject, writeJson } from '../../protocol/json.js';
import { MODERN_VERSION } from '../../protocol/messages.js';
import { systemClock } from '../../runtime/clock.js';
import { backoff, within } from '../../runtime/waiting.js';
import { eventStream, type Position } from './event-stream.js';
import type { HttpEndpoint } from './http-endpoint.js';
import type { HttpEnd } from './http-exchange.js';
import { httpLoss } from './http-loss.js';
import { readMessage } from './read-message.js';
import { type Pending, unanswered, type Wire, type WireEvents } from './wire.js';

/** How long to wait for a server to acknowledge something that it need not answer. */
const COURTESY_MS = 1000;

/** Streamable HTTP, of either era. */
export class StreamableHttpWire implements Wire {
  readonly streams = true;
  #version: string | undefined;
  #session: string | undefined;
  #spent = false;
  #closed = false;
  #stopListening: (() => void) | undefined;

  constructor(
    private readonly endpoint: HttpEndpoint,
    private readonly events: WireEvents,
  ) {}

  agreed(version: string): void {
    this.#version = version;
  }

  send(message: JsonObject, pending?: Pending): Promise<void> {
    const headers = this.#headers('application/json, text/event-stream');
    headers['content-type'] = 'application/json';
    if (!this.#version && message.method !== 'initialize') Object.assign(headers, modernHeaders(message, pending));
    const position: Position = {};
    return new Promise((resolve) => {
      const hangUp = this.endpoint.request({
        method: 'POST',
        headers,
        body: writeJson(message),
        limit: pending?.limit ?? this.events.limit(),
        opened: (received, isStream) => {
          if (message.method === 'initialize') this.#session = header(received, 'mcp-session-id');
          return isStream ? eventStream(this.events, position, pending) : undefined;
        },
        ended: (end) => {
          resolve();
          if (pending) this.#ended(pending, end, position);
        },
      });
      if (pending) pending.hangUp = hangUp;
    });
  }

  #ended(pending: Pending, end: HttpEnd, position: Position, resumedFrom?: string): void {
    const { events } = this;
    if ('status' in end && end.status < 300 && end.body !== undefined) {
      if (typeof end.body === 'string') readMessage(events, end.body, end.bytes, pending);
      else events.oversize(end.body, pending);
    }
    if (!events.pending(pending.id)) return;
    if (this.#session && position.lastEventId !== resumedFrom) {
      this.#resume(pending, position);
      return;
    }

    // The request that failed here was only the attempt to resume, which says nothing about the tool.
    const reply =
      resumedFrom === undefined
        ? httpLoss(events.server, end, this.#session !== undefined)
        : { failure: unanswered(events.server, 'ended its stream without an answer') };
    if ('failure' in reply && (reply.sessionLost || ('error' in end && !end.sent))) {
      this.#spent = true;
      events.spent();
    }
    events.settle(pending, reply);
  }

  /** A legacy server that numbers its events may close a stream, and expect to be asked for the rest. */
  #resume(pending: Pending, position: Position): void {
    const from = position.lastEventId;
    pending.hangUp = this.events.clock.after(position.retryMs ?? 0, () => {
      pending.hangUp = this.#get(position, pending, (end) => this.#ended(pending, end, position, from));
    });
  }

  #get(position: Position, via: Pending | undefined, ended: (end: HttpEnd) => void, opened?: () => void): () => void {
    const headers = this.#headers('text/event-stream');
    if (position.lastEventId) headers['last-event-id'] = position.lastEventId;
    return this.endpoint.request({
      method: 'GET',
      headers,
      limit: this.events.limit(),
      opened: (_, isStream) => {
        opened?.();
        return isStream ? eventStream(this.events, position, via) : undefined;
      },
      ended,
    });
  }

  async listen(): Promise<void> {
    if (!this.#session) return;
    const { events } = this;
    const position: Position = {};
    let failures = 0;
    let worked = false;
    await within(
      systemClock,
      COURTESY_MS,
      new Promise<void>((resolve) => {
        const opened = () => {
          failures = 0;
          worked = true;
          resolve();
        };
        const ended = (end: HttpEnd) => {
          resolve();
          if (this.#closed) return;
          if ('error' in end ? !end.sent : worked && (end.status === 400 || end.status === 404)) return events.spent();
          // The stream is optional, and servers refuse it in many ways.
          if ('status' in end && end.body !== undefined && end.status < 500 && end.status !== 409 && end.status !== 429)
            return;
          this.#stopListening = events.clock.after(backoff(failures++, 500, 30_000), open);
        };
        const open = () => {
          this.#stopListening = this.#get(position, undefined, ended, opened);
        };
        open();
      }),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stopListening?.();
    if (!this.#session || this.#spent) return;
    let abandon = () => {};
    const deleted = new Promise((ended) => {
      abandon = this.endpoint.request({
        method: 'DELETE',
        headers: this.#headers('application/json'),
        limit: 0,
        ended,
      });
    });
    if (!(await within(systemClock, COURTESY_MS, deleted))) abandon();
  }

  #headers(accept: string): Record<string, string> {
    const headers: Record<string, string> = { accept };
    if (this.#version) headers['mcp-protocol-version'] = this.#version;
    if (this.#session) headers['mcp-session-id'] = this.#session;
    return headers;
  }
}

/** Made from the body that is sent, never copied from the caller, who may have used another name or era. */
function modernHeaders(message: JsonObject, pending: Pending | undefined): Record<string, string> {
  const method = message.method as string;
  const name = mirroredName(method, asObject(message.params));
  const call = pending?.call;
  const headers = call ? argumentHeaders(call.tool.mirrored ?? [], call.args) : {};
  headers['mcp-protocol-version'] = MODERN_VERSION;
  headers['mcp-method'] = method;
  if (name !== undefined) headers['mcp-name'] = encodeHeader(name);
  return headers;
}
