import { parsePolicy } from '../config/parse.js';
import { withBigints } from '../protocol/numbers.js';
import type { Logger } from '../runtime/logger.js';
import type { ServedTool } from './backend.js';
import type { AnyTool } from './define-tool.js';
import { type ToolSchema, toolSchema } from './tool-schema.js';

export interface LocalTool extends ServedTool {
  readonly run: AnyTool['run'];
  readonly output: ToolSchema | undefined;
}

/** Checks each definition, and works out how it is listed. */
export async function prepareTools(definitions: readonly AnyTool[], logger: Logger): Promise<Map<string, LocalTool>> {
  const tools = new Map<string, LocalTool>();
  for (const { name, title, description, annotations, input, output, run, ...policy } of definitions) {
    if (typeof name !== 'string' || name === '' || typeof run !== 'function')
      throw new Error('A tool needs a name and a run function.');
    if (tools.has(name)) throw new Error(`Two tools are named ${name}.`);
    const declared = parsePolicy(policy, `the tool ${name}`);
    const [inputSchema, outputSchema] = await Promise.all([
      input && toolSchema(input, 'input'),
      output && toolSchema(output, 'output'),
    ]).catch((cause) => {
      throw new Error(`A schema of the tool ${name} cannot be used: ${cause.message}`, { cause });
    });
    if (inputSchema && !inputSchema.listed)
      logger.warn(
        { tool: name },
        'Its schema library cannot write JSON Schema, so its arguments are checked but not listed',
      );
    tools.set(name, {
      description: {
        name,
        title,
        description,
        annotations,
        inputSchema: { type: 'object', ...inputSchema?.listed },
        outputSchema: outputSchema?.listed,
      },
      declared,
      check: (args) => inputSchema?.check(withBigints(args)) ?? { value: withBigints(args) },
      run,
      output: outputSchema,
    });
  }
  return tools;
}
