import type { Config } from '../config/types.js';
import type { HttpReply, HttpRequest, Route } from '../edge/http-types.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { AuditRecord, Store } from '../stores/store.js';
import { consoleApi } from './api.js';
import { asset } from './assets.js';
import { AdminCredential } from './credential.js';
import { outcomeLabel } from './outcomes.js';
import { exposition, PROMETHEUS_TYPE } from './prometheus.js';
import { refusal, reply, wrongMethod } from './replies.js';
import type { Status } from './status.js';
import { Timeline } from './timeline.js';
import { Totals } from './totals.js';

export interface AdminOptions {
  readonly store: Store;
  readonly status: Status;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly config: () => Config;
  /** Whether callers need a token. */
  readonly authenticated: () => boolean;
}

export interface Admin {
  /** Serves `/console` and `/metrics`. */
  readonly route: Route;
  /** Counts a finished tool call. */
  observe(record: AuditRecord): void;
  /** Where an operator opens the console. Undefined when no credential could open it. */
  link(baseUrl: string): string | undefined;
  close(): void;
}

export function createAdmin(options: AdminOptions): Admin {
  const credential = new AdminCredential(options.config, options.authenticated);
  const totals = new Totals();
  const timeline = new Timeline();
  const api = consoleApi(options, totals, timeline);
  let closed = false;

  function unauthorised(): HttpReply {
    const body = credential.exists
      ? { message: 'This needs the admin credential as a bearer token.' }
      : {
          message: 'No admin credential is configured. Make one with `belay token create --admin`.',
          unconfigured: true,
        };
    return refusal(401, body, { 'www-authenticate': 'Bearer realm="belay-admin"' });
  }

  async function metrics(request: HttpRequest): Promise<HttpReply> {
    if (options.authenticated() && !credential.admits(request)) return unauthorised();
    return reply(200, PROMETHEUS_TYPE, await exposition(totals, options.status, options.store));
  }

  const route: Route = (request, url) => {
    const [, first, ...rest] = url.pathname.split('/');
    if (first !== 'console' && url.pathname !== '/metrics') return undefined;
    if (closed) return refusal(503, { message: 'Belay has stopped.' });
    if (rest[0] === 'api')
      return credential.admits(request) ? api(rest.slice(1).join('/'), request, url) : unauthorised();
    if (request.method !== 'GET' && request.method !== 'HEAD') return wrongMethod('GET');
    if (first === 'metrics') return metrics(request);
    // The page's links are relative, so that it works under a proxy's prefix.
    if (url.pathname === '/console/') return reply(308, 'text/plain', '', { location: '../console' });
    return asset(rest.join('/') || 'index.html');
  };

  return {
    route,
    observe(record) {
      const tool = totals.of(record);
      const outcome = outcomeLabel(record.outcome);
      tool.add(record, outcome);
      timeline.add(record, tool.tool, outcome);
    },
    link(baseUrl) {
      if (!credential.exists) return undefined;
      // A fragment is never sent, so no proxy or log sees it.
      return `${baseUrl}/console${credential.generated ? `#token=${credential.generated}` : ''}`;
    },
    close() {
      closed = true;
    },
  };
}
