import { Trigger } from '../runtime/trigger.js';
import { bodyText } from './body.js';
import type { HttpEdge } from './http.js';
import type { HttpReply, HttpRequest, HttpResponse } from './http-types.js';

export const fetchHandler =
  (edge: HttpEdge) =>
  (request: Request): Promise<Response> =>
    new Promise((resolve) => void edge.handle(fetchRequest(request), new FetchResponse(request, resolve), undefined));

function fetchRequest(request: Request): HttpRequest {
  const { host, pathname, search } = new URL(request.url);
  const headers: Record<string, string> = { host };
  for (const [name, value] of request.headers) headers[name] = value;
  return {
    method: request.method,
    url: pathname + search,
    headers,
    async text(limit) {
      // A stated length has been checked, and such a body needs no stream, which costs more than the rest of a call.
      const stated = Number(headers['content-length']) > 0;
      const body = stated
        ? [new Uint8Array(await request.arrayBuffer())]
        : request.body?.values({ preventCancel: true });
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of body ?? []) {
        bytes += chunk.length;
        if (bytes > limit) return undefined;
        chunks.push(chunk);
      }
      return bodyText(chunks);
    },
  };
}

class FetchResponse implements HttpResponse {
  readonly lost = new Trigger();
  readonly #headers: Record<string, string> = {};
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #ended = false;

  constructor(
    // Held, since a request that is collected no longer aborts its signal.
    readonly request: Request,
    private readonly resolve: (response: Response) => void,
  ) {
    if (request.signal.aborted) this.drop();
    request.signal.addEventListener('abort', () => this.drop());
  }

  header(name: string, value: string): void {
    this.#headers[name] = value;
  }

  reply({ status, headers, body }: HttpReply): void {
    this.#ended = true;
    setImmediate(this.resolve, new Response(body || null, { status, headers: { ...this.#headers, ...headers } }));
  }

  open(headers: Record<string, string>): void {
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#stream = controller;
        },
        cancel: () => {
          this.#stream = undefined;
          this.drop();
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: 0 }),
    );
    // Some servers send no headers until the first bytes of the body.
    this.write(':\n\n');
    this.resolve(new Response(body, { headers: { ...this.#headers, ...headers } }));
  }

  write(text: string): number {
    this.#stream?.enqueue(Buffer.from(text));
    return -(this.#stream?.desiredSize ?? 0);
  }

  end(): void {
    this.#ended = true;
    this.#stream?.close();
    this.#stream = undefined;
  }

  drop(): void {
    if (this.#ended) return;
    this.end();
    this.resolve(new Response(null, { status: 499 }));
    this.lost.fire(true);
  }
}
