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
