import type { DialectName } from '../dialects/dialect.js';
import type { IdempotencyMode, Kind } from '../protocol/messages.js';

/** A checked config with its defaults filled in: times in milliseconds, sizes in bytes, paths absolute. */
export interface Config {
  readonly listen: { readonly host: string; readonly port: number };
  readonly store: StoreConfig;
  readonly dialect: DialectName;
  /** In the file's order, without disabled entries. */
  readonly servers: readonly ServerConfig[];
  /** Undefined when there is no `auth`, or it is `none`. */
  readonly auth?: AuthConfig;
  readonly scopes: {
    readonly read: string;
    readonly write: string;
    readonly implies: ReadonlyMap<string, readonly string[]>;
  };
  /** Plan to features. */
  readonly plans: ReadonlyMap<string, readonly string[]>;
  readonly orgs: ReadonlyMap<string, Organisation>;
  readonly limits: readonly Rate[];
  readonly defaults: PolicySettings;
  /** Exact names and globs, in the file's order. */
  readonly tools: ReadonlyMap<string, PolicySettings>;
  readonly allowedOrigins: readonly string[];
  readonly allowedHosts: readonly string[];
  /** Without a trailing slash. */
  readonly publicUrl?: string;
  /** 8 MiB. */
  readonly maxRequestBytes: number;
  /** Requests in flight, past which more are refused at once. 2,000. */
  readonly maxCalls: number;
  /** 2025 sessions, listening streams and parked calls. Idle for 30 minutes; 10,000 at most. */
  readonly sessions: { readonly idleMs: number; readonly max: number };
  /** How long shutdown waits for running calls. 30 s. */
  readonly drainMs: number;
  /** The credential for the console and the metrics. */
  readonly admin: { readonly sha256?: string };
  readonly log: { readonly level: 'debug' | 'info' | 'warn' | 'error' | 'silent' };
  /** Faults that did not stop the load, such as one bad entry in a desktop host's file. */
  readonly warnings: readonly string[];
}

export type StoreConfig = {
  /** The total size of stored results, past which the oldest bodies are dropped. 256 MiB. */
  readonly maxStoredBytes: number;
  /** 30 days. */
  readonly auditRetentionMs: number;
} & (
  | { readonly type: 'memory' }
  | { readonly type: 'sqlite'; readonly path: string }
  | {
      readonly type: 'redis';
      /** `redis://` or `rediss://`. */
      readonly url: string;
      /** Starts every key's name. `belay`. */
      readonly prefix: string;
      /** The path of a PEM file with the authority that signed the server's certificate. */
      readonly ca?: string;
      /** Accepts a server that may evict or forget keys. */
      readonly acceptVolatile: boolean;
      /** How many replicas must hold a claim before its tool starts. 0. */
      readonly replicas: number;
    }
);

/** How Belay treats one server, whatever runs it. */
export interface ServerSettings {
  readonly name: string;
  /** Goes before each tool's and prompt's name, followed by `_`. Empty for none; undefined to let Belay choose. */
  readonly prefix?: string;
  /** Undefined: `caller` when callers are authenticated, else `shared`. */
  readonly isolation?: 'caller' | 'shared';
  /** Under `isolation: caller`: how many callers have their own process or session at once. 100. */
  readonly maxInstances: number;
  /** Under `isolation: caller`: how long an unused one is kept. 10 minutes. */
  readonly idleMs: number;
  readonly concurrency?: number;
  /** How many calls may wait for a slot. 100. */
  readonly queue: number;
  /** Opens after 5 failures in a row, for 5 s. Undefined when `off`. */
  readonly breaker?: { readonly failures: number; readonly cooldownMs: number };
  readonly roots: boolean;
  /** How long starting and the handshake may take. 60 s. */
  readonly startTimeoutMs: number;
  /** Treats a success whose text is a JSON object with these members as a failure, e.g. `{ object: error }`. */
  readonly failureWhen?: Readonly<Record<string, string | number | boolean>>;
}

export type Transport =
  | {
      readonly type: 'stdio';
      readonly command: string;
      readonly args: readonly string[];
      readonly env: Readonly<Record<string, string>>;
      readonly cwd: string;
    }
  | {
      /** `http` falls back to the older HTTP+SSE transport by itself; `sse` starts there. */
      readonly type: 'http' | 'sse';
      readonly url: string;
      readonly headers: Readonly<Record<string, string>>;
    };

export interface ServerConfig extends ServerSettings {
  /** What idempotency keys are scoped to: the name that the user gave, else a hash of command and folder, or URL. */
  readonly keyScope: string;
  /** Undefined for an entry that only holds settings for one of the library's in-process `servers`. */
  readonly transport?: Transport;
}

export interface AuthConfig {
  readonly tokens: readonly {
    /** Hex. A plain `token` is hashed at load. */
    readonly sha256: string;
    readonly subject: string;
    readonly org?: string;
    readonly scopes: readonly string[];
    readonly readOnly: boolean;
    readonly expiresAt?: number;
  }[];
  readonly jwt?: {
    readonly issuer: string;
    readonly audience: string;
    readonly jwks: string;
    readonly claims: { readonly org?: string; readonly readOnly?: string };
  };
}

export interface Organisation {
  readonly plan?: string;
  /** Features beyond its plan's. */
  readonly features?: readonly string[];
  readonly suspended?: boolean;
  /** False forbids writes. */
  readonly writes?: boolean;
}

export interface Rate {
  readonly limit: number;
  readonly windowMs: number;
  readonly per: 'caller' | 'token' | 'org';
}

/** A tool's policy with every layer merged. */
export interface Policy {
  readonly enabled: boolean;
  readonly kind: Kind;
  readonly scopes: readonly string[];
  readonly feature?: string;
  /** Argument to the part of the caller that it must equal. */
  readonly identity: Readonly<Record<string, 'org' | 'subject'>>;
  /** Null when `off`. */
  readonly rateLimit: Rate | null;
  readonly timeoutMs: number;
  readonly maxTimeoutMs: number;
  readonly graceMs: number;
  readonly maxResultBytes: number;
  readonly idempotency: IdempotencyMode;
  /** How long a key is kept: 24 hours, or 10 minutes under `derive`, unless `replay` is set. */
  readonly replayMs: number;
  /** Undefined: true for a key that the caller gave, false for a derived one. */
  readonly replayFailures?: boolean;
  readonly onUnknown: 'hold' | 'rerun';
  readonly concurrency?: number;
  /** How many calls may wait for a slot. 100. */
  readonly queue: number;
}

/** One layer of policy. */
export type PolicySettings = Partial<Policy>;

export interface ResolvedPolicy {
  readonly policy: Policy;
  /** Where each setting came from: `built-in`, `annotation`, `defaults`, `defineTool` or `tools.<pattern>`. */
  readonly sources: Readonly<Partial<Record<keyof Policy, string>>>;
}
