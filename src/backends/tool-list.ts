import type { Failure } from '../errors/failure.js';
import type { Validation } from '../guards/call.js';
import { asObject, isObject, type JsonObject, writeJson } from '../protocol/json.js';
import { RPC, type ToolDescription } from '../protocol/messages.js';
import type { Logger } from '../runtime/logger.js';
import type { Trigger } from '../runtime/trigger.js';
import type { ServedTool } from './backend.js';
import type { Connection } from './connection.js';
import { compileSchema } from './json-schema.js';
import { ownParams } from './outgoing.js';
import { unreached } from './wires/wire.js';

export interface ToolList {
  readonly tools: readonly ServedTool[];
  /** For telling whether two lists differ. */
  readonly text: string;
}

/** Reads every page of a server's tools. */
export async function readToolList(
  connection: Connection,
  stop: Trigger<Failure>,
): Promise<ToolList | { failure: Failure }> {
  const { server, logger } = connection;
  const found = new Map<string, ToolDescription>();
  const cursors = new Set<unknown>();
  let cursor: unknown;
  do {
    cursors.add(cursor);
    const reply = await connection.request('tools/list', ownParams(connection.era, { cursor }), { stop });
    if ('failure' in reply) return reply;
    if ('error' in reply.answer) {
      if (reply.answer.error.code === RPC.methodNotFound) break;
      return { failure: unreached(server, `did not list its tools: ${reply.answer.error.message.slice(0, 200)}`) };
    }
    const { tools, nextCursor } = reply.answer.result;
    for (const tool of Array.isArray(tools) ? tools : []) {
      if (!isObject(tool) || typeof tool.name !== 'string') logger.warn({ server }, 'A tool with no name was left out');
      else
        found.set(tool.name, {
          ...tool,
          name: tool.name,
          inputSchema: { type: 'object', ...asObject(tool.inputSchema) },
        });
    }
    cursor = nextCursor || undefined;
  } while (!cursors.has(cursor));
  const descriptions = [...found.values()];
  return {
    tools: descriptions.map((description) => served(description, server, logger)),
    text: writeJson(descriptions),
  };
}

/** Compiles on first use, so that a long list starts quickly. */
function served(description: ToolDescription, server: string, logger: Logger): ServedTool {
  let compiled: ((args: JsonObject) => Validation) | undefined;
  function compile() {
    try {
      return compileSchema(description.inputSchema);
    } catch (error) {
      logger.warn(
        { server, tool: description.name, reason: (error as Error).message },
        'Its input schema does not compile, so its server must check its arguments',
      );
      return (value: JsonObject) => ({ value });
    }
  }
  return {
    description,
    check(args) {
      compiled ??= compile();
      return compiled(args);
    },
  };
}
