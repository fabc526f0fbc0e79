import type { Dispatcher } from 'undici';
import { BoundedText, type Oversize } from '../../protocol/bounded-text.js';
import { type Headers, header } from '../../protocol/headers.js';
import type { Sink } from '../../protocol/lines.js';

export interface HttpAnswer {
  readonly status: number;
  readonly headers: Headers;
  /** Undefined for an event stream, which was handed over as it came. */
  readonly body: string | Oversize | undefined;
  readonly bytes: number;
}

export type HttpEnd = HttpAnswer | { readonly error: Error & { code?: string }; readonly sent: boolean };

export interface HttpExchange {
  readonly url: URL;
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly headers: Record<string, string>;
  readonly body?: string;
  readonly limit: number;
  /** Called when the headers arrive. For a successful event stream it may return where the bytes should go. */
  opened?(headers: Headers, isStream: boolean): Sink | undefined;
  ended(end: HttpEnd): void;
}

const HUNG_UP = new Error('Belay closed the request');

/** One HTTP request, which knows whether any of it was sent. Returns a function that abandons it. */
export function exchange(dispatcher: Dispatcher, request: HttpExchange): () => void {
  const { url, method, headers, body, limit } = request;
  const text = new BoundedText();
  let controller: Dispatcher.DispatchController | undefined;
  let abandoned = false;
  let stream: Sink | undefined;
  let response: Pick<HttpAnswer, 'status' | 'headers'>;

  dispatcher.dispatch(
    { origin: url.origin, path: url.pathname + url.search, method, headers, body },
    {
      onRequestStart(started) {
        controller = started;
        if (abandoned) started.abort(HUNG_UP);
      },
      onResponseStart(_, status, headers) {
        response = { status, headers };
        if (status >= 200 && status < 300)
          stream = request.opened?.(headers, /^text\/event-stream/i.test(header(headers, 'content-type') ?? ''));
      },
      onResponseData: (_, chunk) => (stream ? stream.push(chunk) : text.add(chunk, limit)),
      onResponseEnd() {
        stream?.end();
        request.ended({ bytes: text.bytes, body: stream ? undefined : text.take(), ...response });
      },
      onResponseError(_, error) {
        stream?.end();
        request.ended({ error, sent: controller !== undefined });
      },
    },
  );
  return () => {
    abandoned = true;
    controller?.abort(HUNG_UP);
  };
}
