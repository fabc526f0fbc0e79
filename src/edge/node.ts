import type { IncomingMessage, ServerResponse } from 'node:http';
import { isLoopback } from '../config/values.js';
import { writeJson } from '../protocol/json.js';
import { Trigger } from '../runtime/trigger.js';
import { bodyText } from './body.js';
import { type HttpEdge, isEndpoint, isPage } from './http.js';
import type { HttpReply, HttpRequest, HttpResponse } from './http-types.js';

/** Given `next`, as in Express, it passes on the paths that are not Belay's. */
export type NodeHandler = (request: IncomingMessage, response: ServerResponse, next?: () => void) => void;

/** What Express and its body parsers add. */
type Incoming = IncomingMessage & { originalUrl?: string; body?: unknown };

/** `onLoopback` says where the server listens. Without it, that is judged by where each request arrived. */
export const nodeHandler =
  (edge: HttpEdge, onLoopback?: boolean): NodeHandler =>
  (incoming: Incoming, outgoing, next) => {
    const request = new NodeRequest(incoming);
    if (next && !isEndpoint(request.url) && !isPage(request.url)) return next();
    void edge.handle(request, new NodeResponse(outgoing), onLoopback ?? isLoopback(incoming.socket.localAddress ?? ''));
  };

class NodeRequest implements HttpRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: HttpRequest['headers'];

  constructor(private readonly incoming: Incoming) {
    const { method = 'GET', url = '/', originalUrl, headers } = incoming;
    this.method = method;
    this.url = originalUrl !== undefined && isEndpoint(originalUrl) ? originalUrl : url;
    this.headers = headers;
  }

  text(limit: number): Promise<string | undefined> {
    const { incoming } = this;
    return new Promise((resolve, reject) => {
      if (incoming.readableEnded) return resolve(alreadyRead(incoming.body));
      const chunks: Buffer[] = [];
      let bytes = 0;
      incoming.on('error', reject);
      incoming.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        // The rest is read and dropped, so that the client gets to see the refusal.
        if (bytes > limit) resolve(undefined);
        else chunks.push(chunk);
      });
      incoming.on('end', () => {
        try {
          resolve(bodyText(chunks.splice(0)));
        } catch (error) {
          reject(error);
        }
      });
    });
  }
}

/** What a body parser in front has left. An id that it has rounded would send a write to the wrong record. */
function alreadyRead(body: unknown): string {
  if (typeof body === 'string') return body;
  if (body instanceof Uint8Array) return bodyText([body]);
  const text = writeJson(body ?? null);
  if (/\d{16}/.test(text)) JSON.parse(text, refuseRounded);
  return text;
}

function refuseRounded(_key: string, value: unknown): unknown {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  throw new RangeError('A JSON parser in front of Belay may have rounded a long integer. Mount Belay before it.');
}

class NodeResponse implements HttpResponse {
  readonly lost = new Trigger();

  constructor(private readonly outgoing: ServerResponse) {
    if (outgoing.destroyed) this.lost.fire(true);
    outgoing.on('close', () => outgoing.writableEnded || this.lost.fire(true));
  }

  header(name: string, value: string): void {
    this.outgoing.setHeader(name, value);
  }

  reply({ status, headers, body }: HttpReply): void {
    // Text would be measured twice, and copied once more to join it to the headers.
    const bytes = Buffer.from(body);
    this.outgoing.writeHead(status, { 'content-length': bytes.length, ...headers });
    setImmediate(() => this.outgoing.end(bytes));
  }

  open(headers: Record<string, string>): void {
    this.outgoing.writeHead(200, headers).flushHeaders();
  }

  write(text: string): number {
    this.outgoing.write(text);
    return this.outgoing.writableLength;
  }

  end(): void {
    this.outgoing.end();
  }

  drop(): void {
    this.outgoing.destroy();
  }
}
