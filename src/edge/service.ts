import type { Authenticator, Caller } from '../auth/caller.js';
import type { Config } from '../config/types.js';
import type { Failure } from '../errors/failure.js';
import type { Era, RequestId } from '../protocol/messages.js';
import type { Inbound, Reply } from '../relay/inbound.js';
import type { Sessions } from '../relay/sessions.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Maybe } from '../runtime/maybe.js';
import type { HttpReply, HttpRequest } from './http-types.js';
import type { Load } from './load.js';

/** What is known of a request that is refused before it is routed. */
export interface Unrouted {
  readonly baseUrl: string | undefined;
  readonly canSetStatus: boolean;
  readonly id?: RequestId;
  readonly era?: Era;
}

/** What an edge needs of the Belay behind it. */
export interface Service {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly config: Config;
  readonly authenticator: Authenticator;
  readonly sessions: Sessions;
  readonly load: Load;
  /** Answers through the request's outlet. Resolves when that is done, or when the request has become a standing one. */
  serve(inbound: Inbound): Promise<void>;
  refuse(failure: Failure, request: Unrouted): Reply;
  rootsChanged(caller: Caller): void;
  /** Everything that is served over HTTP but MCP. */
  page(request: HttpRequest, url: URL, baseUrl: string): Maybe<HttpReply | undefined>;
}
