import type { EventEmitter } from 'node:events';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { type Dispatcher, getGlobalDispatcher } from 'undici';
import { Credentials } from './credentials.js';
import { DEFAULTS } from './defaults.js';
import { connectionFault, messageOf } from './fault.js';
import type { ClientOptions } from './options.js';

export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Dispatcher.ResponseData['body'];
}

/** Emits `abort`. undici takes this in place of an `AbortSignal`, which costs far more to make. */
export type Aborter = EventEmitter & { aborted?: boolean };

/** Whether an error arose before there was a connection to write to. */
function neverConnected(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(neverConnected);
  const { syscall, code } = error as NodeJS.ErrnoException;
  return syscall === 'connect' || syscall === 'getaddrinfo' || code === 'UND_ERR_CONNECT_TIMEOUT';
}

/** An MCP URL, with the headers and credentials that every request to it carries. */
export class Endpoint {
  #url: URL;
  readonly #headers: Record<string, string> = {};
  readonly #credentials: Credentials;

  constructor(
    target: string | URL,
    private readonly options: ClientOptions,
  ) {
    const url = URL.parse(String(target));
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new TypeError('The server URL must start with http:// or https://, as in http://127.0.0.1:7420/mcp.');
    }
    if (url.username || url.password) throw new TypeError('Put credentials in `token` or `headers`, not in the URL.');
    for (const [name, value] of Object.entries(options.headers ?? {})) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
      this.#headers[name.toLowerCase()] = value;
    }
    this.#url = url;
    this.#credentials = new Credentials(url, options);
  }

  /** Sends one request, again only after a redirect or a renewed token, both of which precede any tool. */
  async request(method: string, own: Record<string, string>, signal: Aborter, body?: string): Promise<Reply> {
    let url = this.#url;
    let renewed = false;
    for (let hops = 0; ; hops++) {
      const token = await this.#credentials.token();
      const headers = { ...this.#headers, ...own };
      if (token) headers.authorization = `Bearer ${token}`;
      const reply = await this.#dispatch(url, { method, headers, body, signal });

      const moved =
        reply.status === 307 || reply.status === 308 ? URL.parse(reply.headers.location ?? '', url.href) : null;
      // The token must not follow a redirect to another origin.
      if (moved?.origin === url.origin && hops < DEFAULTS.maxRedirects) url = moved;
      else if (!renewed && reply.status >= 400 && (await this.#renew(reply, token))) renewed = true;
      else {
        if (reply.status < 300) this.#url = url;
        return reply;
      }
      await reply.body.dump();
    }
  }

  #renew({ status, headers }: Reply, token: string | undefined): Promise<boolean> {
    return this.#credentials.renew(status, headers['www-authenticate'], token);
  }

  async #dispatch(url: URL, request: Omit<Dispatcher.RequestOptions, 'path'>): Promise<Reply> {
    try {
      const { statusCode, headers, body } = await (this.options.dispatcher ?? getGlobalDispatcher()).request({
        ...request,
        origin: url.origin,
        path: url.pathname + url.search,
        // The attempt's deadline is the only limit.
        headersTimeout: 0,
        bodyTimeout: 0,
      });
      for (const name in headers) if (Array.isArray(headers[name])) headers[name] = headers[name].join(', ');
      return { status: statusCode, headers: headers as Record<string, string>, body };
    } catch (cause) {
      throw neverConnected(cause)
        ? connectionFault('unsent', `Could not connect to ${url.origin}: ${messageOf(cause)}`, { cause })
        : connectionFault('broken', `The connection to ${url.origin} failed: ${messageOf(cause)}`, { cause });
    }
  }
}
