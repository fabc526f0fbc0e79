import { Agent } from 'undici';
import { header } from '../../protocol/headers.js';
import { VERSION } from '../../runtime/version.js';
import { exchange, type HttpEnd, type HttpExchange } from './http-exchange.js';

const MOST_REDIRECTS = 3;

/** One HTTP server: its pooled connections and its own credentials. All its sessions share it. */
export class HttpEndpoint {
  url: URL;
  readonly #headers: Record<string, string> = { 'user-agent': `mcp-belay/${VERSION}` };
  // A call's own deadline is the only time limit, and streams may be silent for hours.
  // Under HTTP/2, one lost connection would leave every write in flight unknown.
  readonly #pool = new Agent({ headersTimeout: 0, bodyTimeout: 0, allowH2: false });

  constructor(url: string, headers: Readonly<Record<string, string>>) {
    this.url = new URL(url);
    const { username, password } = this.url;
    if (username)
      this.#headers.authorization = `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;
    for (const [name, value] of Object.entries(headers)) this.#headers[name.toLowerCase()] = value;
  }

  /** Follows a redirect that keeps the method, such as `/mcp` to `/mcp/`, but never takes credentials to another origin. */
  request(request: Omit<HttpExchange, 'url'> & { url?: URL }, redirects = 0): () => void {
    const url = request.url ?? this.url;
    let abandon = exchange(this.#pool, {
      ...request,
      url,
      headers: { ...this.#headers, ...request.headers },
      ended: (end: HttpEnd) => {
        const location =
          'status' in end && (end.status === 307 || end.status === 308) && header(end.headers, 'location');
        const moved = location && redirects < MOST_REDIRECTS ? URL.parse(location, url.href) : null;
        if (moved?.origin !== url.origin) return request.ended(end);
        if (url === this.url) this.url = moved;
        abandon = this.request({ ...request, url: moved }, redirects + 1);
      },
    });
    return () => abandon();
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
