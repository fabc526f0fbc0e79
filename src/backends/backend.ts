import type { PolicySettings, ServerConfig } from '../config/types.js';
import type { Call, Channel, Validation } from '../guards/call.js';
import type { Failed, Outcome } from '../guards/outcome.js';
import type { JsonObject } from '../protocol/json.js';
import type { Era, RpcNotification, ToolDescription } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Maybe } from '../runtime/maybe.js';

export interface ServedTool {
  readonly description: ToolDescription;
  /** The policy that its `defineTool` gave. */
  readonly declared?: PolicySettings;
  readonly check: (args: JsonObject) => Maybe<Validation>;
}

/** What a server said of itself. */
export interface Profile {
  readonly era?: Era;
  readonly capabilities: JsonObject;
  readonly serverInfo?: JsonObject;
  readonly instructions?: string;
}

export interface Health {
  readonly state: 'starting' | 'up' | 'down';
  /** Why it is down. */
  readonly fault?: Failed;
  readonly instances: number;
  readonly restarts: number;
}

export type ListName = 'tools' | 'prompts' | 'resources';
export type Watcher = (update: RpcNotification) => void;

/** Where tools run. */
export interface Backend {
  readonly config: ServerConfig;
  /** Whether its tools are the application's own, and know who is calling. */
  readonly local: boolean;
  /** Undefined until it has been reached. */
  readonly profile: Profile | undefined;
  readonly health: Health;
  /** Resolves when the attempt to start it has ended, well or not. Makes a new attempt if one is due. */
  reach(): Promise<unknown>;
  /** With a caller: that caller's own list, where it differs. The same array is returned until the list changes. */
  tools(callerId?: string): readonly ServedTool[] | undefined;
  /** Never rejects. */
  run(call: Call): Promise<Outcome>;
  /** Sends a resource's updates to `watcher` until the returned function is called. */
  watch?(call: Call, uri: string, watcher: Watcher): Promise<Failed | (() => void)>;
  rootsChanged?(callerId: string): void;
  close(): Promise<void>;
}

/** What a backend needs of the Belay that it serves. */
export interface Host {
  readonly clock: Clock;
  readonly logger: Logger;
  /** Belay was started by its one client, over stdio. */
  readonly stdio: boolean;
  /** Whether callers are told apart. */
  authenticated(): boolean;
  /** With a caller: it changed for that caller alone. */
  listChanged(list: ListName, callerId?: string): void;
  /** The caller's only connected client. Without a caller: the only one of all. */
  soleClient(callerId?: string): Channel | undefined;
}
