import type { Trigger } from '../runtime/trigger.js';

/** An HTTP request, from either the node or the fetch adapter. */
export interface HttpRequest {
  readonly method: string;
  /** The path and the query. */
  readonly url: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Undefined when the body is over `limit` bytes. */
  text(limit: number): Promise<string | undefined>;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string;
}

/** Answers the paths that it owns, and undefined for any other. Origin and Host are already checked. */
export type Route = (request: HttpRequest, url: URL) => HttpReply | undefined | Promise<HttpReply | undefined>;

/** The other half of an adapter. Either `reply` is called, or `open`, any number of `write`s and `end`. */
export interface HttpResponse {
  /** Fires if the connection closes before the end. */
  readonly lost: Trigger;
  /** Adds a header to whatever is sent. */
  header(name: string, value: string): void;
  /** Sent at the end of the turn: each write wakes the peer, which costs far less once for many answers. */
  reply(reply: HttpReply): void;
  /** Begins a 200 whose body is a stream. */
  open(headers: Record<string, string>): void;
  /** Returns how many bytes the client has yet to read. */
  write(text: string): number;
  end(): void;
  /** Breaks the connection. */
  drop(): void;
}
