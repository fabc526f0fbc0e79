import { setImmediate as nextTurn } from 'node:timers/promises';
import { createLogger } from '../admin/log.js';
import type { Authenticate } from '../auth/caller.js';
import type { AnyTool } from '../backends/define-tool.js';
import { prepareTools } from '../backends/local-tools.js';
import type { SdkServerFactory } from '../backends/wires/in-process.js';
import { type ConfigInput, parseConfig } from '../config/parse.js';
import { fetchHandler } from '../edge/fetch.js';
import { HttpEdge } from '../edge/http.js';
import { type Listening, listen } from '../edge/listen.js';
import { type NodeHandler, nodeHandler } from '../edge/node.js';
import type { Guard } from '../guards/call.js';
import type { LookUpOrganisation } from '../guards/organisation.js';
import { type Clock, systemClock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import { Core } from './core.js';

export interface BelayOptions {
  readonly tools?: readonly AnyTool[];
  /** Official `McpServer`s to run in this process, by name. */
  readonly servers?: Readonly<Record<string, SdkServerFactory>>;
  /** They run in order, after validation and before the timeout starts. */
  readonly guards?: readonly Guard[];
  /** Asked about each token that the config does not know. */
  readonly authenticate?: Authenticate;
  /** Asked on each call. What it does not know is taken from the config's `orgs`. */
  readonly organisation?: LookUpOrganisation;
  readonly clock?: Clock;
  readonly logger?: Logger;
  /** What the config's paths are relative to, and where the default store goes. */
  readonly baseDir?: string;
}

export interface Belay {
  /** Serves at the config's `listen`. `url` is the MCP endpoint. */
  listen(): Promise<{ url: string; consoleUrl: string | undefined }>;
  /** For `node:http` and Express. */
  readonly handler: NodeHandler;
  /** For Hono and other frameworks on web standards. */
  readonly fetch: (request: Request) => Promise<Response>;
  reload(config: ConfigInput): Promise<void>;
  close(): Promise<void>;
}

export async function createBelay(input: ConfigInput = {}, options: BelayOptions = {}): Promise<Belay> {
  const { tools = [], servers = {}, guards = [], clock = systemClock, baseDir, authenticate, organisation } = options;
  const parse = (input: ConfigInput) => parseConfig(input, { baseDir, authenticated: authenticate !== undefined });
  const config = parse(input);
  const logger = options.logger ?? createLogger(config.log.level);
  const core = await Core.start(config, {
    clock,
    logger,
    authenticate,
    organisation,
    factories: servers,
    tools: await prepareTools(tools, logger),
    // An application's guard may return any thenable.
    guards: guards.map((guard) => async (call, next) => guard(call, next)),
  });
  await core.setup.catalogue.ready();
  const edge = new HttpEdge(core);
  let listening: Promise<Listening> | undefined;

  return {
    async listen() {
      listening ??= listen(edge, config.listen);
      const { baseUrl } = await listening;
      return { url: `${baseUrl}/mcp`, consoleUrl: core.admin.link(baseUrl) };
    },
    handler: nodeHandler(edge),
    fetch: fetchHandler(edge),
    async reload(input) {
      await core.reload(parse(input));
      edge.checkStreams();
    },
    async close() {
      await core.close();
      edge.close();
      // The last answers go out at the end of this turn, and the application may close its server next.
      await nextTurn();
      await listening?.then(
        ({ close }) => close(),
        () => {},
      );
    },
  };
}
