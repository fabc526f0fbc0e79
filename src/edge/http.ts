import { failure } from '../errors/failure.js';
import { header } from '../protocol/headers.js';
import { every } from '../runtime/clock.js';
import { HttpOutlet } from './http-outlet.js';
import type { HttpRequest, HttpResponse } from './http-types.js';
import { serveMcp } from './mcp-endpoint.js';
import { foreign, type Site, siteOf } from './origins.js';
import type { Service } from './service.js';

const KEEP_ALIVE_MS = 15_000;
const PAGES = /^\/(healthz|readyz|metrics|console|docs\/errors|\.well-known\/oauth-protected-resource)([/?]|$)/;
const ENDPOINT = /^[^?]*\/mcp\/?(\?|$)/;
const NOT_FOUND = {
  status: 404,
  headers: { 'content-type': 'text/plain' },
  body: 'Not found. MCP is served at /mcp.\n',
};

export const isPage = (url: string): boolean => PAGES.test(url);
/** Any path that ends so, since an application may mount Belay below a prefix. */
export const isEndpoint = (url: string): boolean => url === '/mcp' || (ENDPOINT.test(url) && !isPage(url));

/** The one HTTP handler behind the node and fetch adapters. */
export class HttpEdge {
  readonly #streams = new Set<HttpOutlet>();
  readonly #stopTending: () => void;
  /** Nearly every request has the same `Host` as the one before it. */
  #site: Site | undefined;

  constructor(private readonly service: Service) {
    this.#stopTending = every(service.clock, KEEP_ALIVE_MS, () => {
      for (const stream of this.#streams) stream.keepAlive();
      this.checkStreams();
    });
  }

  /** `onLoopback` is undefined when the adapter cannot tell. Never rejects. */
  async handle(request: HttpRequest, response: HttpResponse, onLoopback: boolean | undefined): Promise<void> {
    const { service } = this;
    const { headers } = request;
    const { required } = service.authenticator;
    const host = header(headers, 'host') ?? '';
    if (this.#site?.host !== host || this.#site.config !== service.config) this.#site = siteOf(host, service.config);
    const { baseUrl } = this.#site;
    const origin = header(headers, 'origin');
    const outlet = new HttpOutlet(response, headers, this.#streams);
    try {
      const refused = foreign(this.#site, origin, onLoopback ?? !required, required);
      if (refused) return outlet.end(service.refuse(refused, { baseUrl, canSetStatus: true }));
      if (origin !== undefined && !/^\/(console|metrics)/.test(request.url) && allowOrigin(request, response, origin))
        return;
      if (isEndpoint(request.url)) return await serveMcp(service, request, response, outlet, baseUrl);
      const url = URL.parse(request.url, 'http://belay');
      response.reply((url && (await service.page(request, url, baseUrl))) ?? NOT_FOUND);
    } catch (err) {
      if (response.lost.fired) return;
      service.logger.error({ err }, 'A request could not be answered');
      outlet.end(service.refuse(failure('INTERNAL'), { baseUrl, canSetStatus: outlet.canSetStatus }));
    }
  }

  /** Drops the streams whose tokens have expired or been revoked since they were opened. */
  checkStreams(): void {
    for (const stream of this.#streams) {
      void Promise.resolve(this.service.authenticator.authenticate(header(stream.headers, 'authorization'))).then(
        (checked) => {
          if ('failure' in checked && checked.failure.status === 401 && stream.standing) stream.drop();
        },
      );
    }
  }

  close(): void {
    this.#stopTending();
  }
}

/** Lets a page of a permitted origin read the answer. True if that was all that the request asked. */
function allowOrigin({ method, headers }: HttpRequest, response: HttpResponse, origin: string): boolean {
  response.header('access-control-allow-origin', origin);
  response.header('access-control-expose-headers', 'mcp-session-id, www-authenticate, retry-after, belay-replayed');
  response.header('vary', 'origin');
  if (method !== 'OPTIONS') return false;
  const allowed = {
    'access-control-allow-methods': 'GET, POST, DELETE',
    'access-control-allow-headers': header(headers, 'access-control-request-headers') ?? '',
    'access-control-max-age': '600',
  };
  response.reply({ status: 204, headers: allowed, body: '' });
  return true;
}
