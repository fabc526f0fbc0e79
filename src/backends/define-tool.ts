import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Caller } from '../auth/caller.js';
import type { PolicyInput } from '../config/parse.js';
import type { JsonObject } from '../protocol/json.js';

/** Any Standard Schema, or a JSON Schema. */
export type Schema = StandardSchemaV1 | JsonObject;

export interface ToolContext {
  readonly caller: Caller;
  readonly requestId: string;
  /** The caller's idempotency key, if it gave one. */
  readonly idempotencyKey: string | undefined;
  /** Aborts when the tool should stop. */
  readonly signal: AbortSignal;
  /** Tells the caller, and restarts the timeout. */
  readonly progress: (progress: number, total?: number, message?: string) => void;
}

type Arguments<Input> = Input extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Input> : JsonObject;
type Returned<Output> = Output extends StandardSchemaV1 ? StandardSchemaV1.InferInput<Output> | ToolResult : unknown;

export type ToolDefinition<Input extends Schema = JsonObject, Output extends Schema = JsonObject> = PolicyInput & {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly annotations?: JsonObject;
  readonly input?: Input;
  readonly output?: Output;
  /** An object becomes structured content, and a string becomes text. */
  run(args: Arguments<Input>, context: ToolContext): Returned<Output> | Promise<Returned<Output>>;
};

/** A tool of any input and output. */
export type AnyTool = Omit<ToolDefinition<Schema, Schema>, 'run'> & { run(args: never, context: ToolContext): unknown };

/** Infers the types of `run` from the schemas. `createBelay` checks the rest. */
export const defineTool = <Input extends Schema = JsonObject, Output extends Schema = JsonObject>(
  definition: ToolDefinition<Input, Output>,
): ToolDefinition<Input, Output> => definition;

/** A whole MCP result, for a tool that answers with images, audio, resources or several blocks. */
export class ToolResult {
  constructor(
    readonly result: {
      readonly content: readonly JsonObject[];
      readonly structuredContent?: unknown;
      readonly _meta?: JsonObject;
    },
  ) {}
}
