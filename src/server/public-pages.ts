import { errorPages } from '../admin/error-pages.js';
import { json } from '../admin/replies.js';
import type { HttpReply, HttpRequest } from '../edge/http-types.js';
import type { Maybe } from '../runtime/maybe.js';
import type { Setup } from './setup.js';

interface State {
  readonly storeFault: string | undefined;
  readonly draining: boolean;
}

/** The pages that need no credential. */
export function publicPage(
  setup: Setup,
  state: State,
  request: HttpRequest,
  url: URL,
  baseUrl: string,
): Maybe<HttpReply | undefined> {
  const { metadata } = setup.authenticator;
  if (url.pathname === '/healthz') return json({ alive: true });
  if (url.pathname === '/readyz') return readiness(setup, state);
  if (/^\/\.well-known\/oauth-protected-resource(\/mcp)?$/.test(url.pathname)) return metadata && json(metadata);
  return errorPages(setup.dialect, () => baseUrl)(request, url);
}

/** Ready while any server can take a call. The reasons stay in the console and the log. */
function readiness({ servers }: Setup, { storeFault, draining }: State): HttpReply {
  const states = servers.map(({ backend }) => [backend.config.name, backend.health.state]);
  const ready = !draining && (states.length === 0 || states.some(([, state]) => state === 'up'));
  return json(
    { ready, draining, store: storeFault ? 'down' : 'up', servers: Object.fromEntries(states) },
    ready ? 200 : 503,
  );
}
