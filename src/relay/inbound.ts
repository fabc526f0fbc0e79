import type { Caller } from '../auth/caller.js';
import type { Headers } from '../protocol/headers.js';
import type { JsonObject } from '../protocol/json.js';
import type { Era, RpcRequest } from '../protocol/messages.js';
import type { Trigger } from '../runtime/trigger.js';
import type { Session } from './session.js';

/** The last thing said about a request. The status and headers count only where `canSetStatus` held. */
export interface Reply {
  readonly status: number;
  readonly body: JsonObject;
  readonly headers?: Record<string, string>;
}

/** Where an edge takes what is said about one request, or to one session. */
export interface Outlet {
  readonly canSetStatus: boolean;
  /** Fires if the connection is lost before the end. */
  readonly lost: Trigger;
  /** False when it cannot carry the message. */
  send(message: JsonObject): boolean;
  /** A cancelled request ends with no reply. */
  end(reply?: Reply): void;
}

/** A request that an edge has authenticated and found well formed. */
export interface Inbound {
  readonly request: RpcRequest;
  readonly era: Era;
  readonly caller: Caller;
  readonly outlet: Outlet;
  /** Over stdio there is one in either era. */
  readonly session: Session | undefined;
  /** Undefined over stdio. */
  readonly headers: Headers | undefined;
  /** Where callers reach Belay's pages. Undefined when nothing serves them. */
  readonly baseUrl: string | undefined;
}
