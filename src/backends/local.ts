import type { ServerConfig } from '../config/types.js';
import { isBelayError } from '../errors/belay-error.js';
import { type Failure, failure } from '../errors/failure.js';
import { normalise } from '../errors/normalise.js';
import type { Call } from '../guards/call.js';
import { interrupted } from '../guards/interrupted.js';
import { failedAs, type Outcome, unknownState } from '../guards/outcome.js';
import { isObject, type JsonObject, writeJson } from '../protocol/json.js';
import type { Logger } from '../runtime/logger.js';
import type { Backend } from './backend.js';
import { ToolResult } from './define-tool.js';
import type { LocalTool } from './local-tools.js';
import { CallContext } from './tool-context.js';
import type { ToolSchema } from './tool-schema.js';

/** The application's own tools. */
export function localBackend(config: ServerConfig, tools: ReadonlyMap<string, LocalTool>, logger: Logger): Backend {
  const served = [...tools.values()];

  async function run(call: Call): Promise<Outcome> {
    if (call.abort.fired) return interrupted(call);
    if (call.params.requestState !== undefined) return unknownState();
    const { kind } = call.tool.policy;
    const tool = tools.get(call.tool.description.name) as LocalTool;
    const failed = (fault: Failure): Outcome => ({ type: 'failure', failure: failedAs(kind, fault) });
    const log = (err: unknown, message: string) =>
      logger.error({ requestId: call.requestId, tool: call.tool.name, err }, message);

    let value: unknown;
    call.phase = 'started';
    try {
      value = await tool.run(call.input as never, new CallContext(call));
    } catch (thrown) {
      if (isBelayError(thrown) && !thrown.remote) return failed(normalise(thrown));
      if (call.abort.fired) return interrupted(call);
      log(thrown, 'The tool threw');
      return failed(normalise(thrown));
    }
    try {
      return await toOutcome(value, tool.output, call.tool.policy.maxResultBytes);
    } catch (error) {
      log(error, 'The tool finished, but what it returned cannot be sent');
      return failed(failure('INTERNAL', undefined, { retryable: false, effect: 'applied' }));
    }
  }

  return {
    config,
    local: true,
    reach: async () => {},
    profile: { capabilities: { tools: {} } },
    health: { state: 'up', instances: 1, restarts: 0 },
    tools: (callerId) => (callerId === undefined ? served : undefined),
    run,
    close: async () => {},
  };
}

async function toOutcome(returned: unknown, output: ToolSchema | undefined, limit: number): Promise<Outcome> {
  const whole = returned instanceof ToolResult ? returned.result : undefined;
  let value = whole ? whole.structuredContent : returned;
  if (output) {
    const checked = await output.check(value);
    if ('issues' in checked)
      throw new Error(`It does not match the output schema: ${JSON.stringify(checked.issues.slice(0, 10))}`);
    value = checked.value;
  }
  if (whole) return measured({ ...whole, structuredContent: value });
  if (value === undefined) return measured({ content: [] });
  const text = typeof value === 'string' ? value : writeJson(value);
  const content = [{ type: 'text', text }];
  const result = output || isObject(value) ? { content, structuredContent: value } : { content };
  // Measuring costs as much as sending. There are at most two copies of the text, at up to six bytes a character.
  const bytes = 12 * text.length + 100;
  return bytes <= limit ? { type: 'result', result, bytes } : measured(result);
}

const measured = (result: JsonObject): Outcome => ({
  type: 'result',
  result,
  bytes: Buffer.byteLength(writeJson(result)),
});
