export type { Authenticate, Caller, Identity } from './auth/caller.js';
export {
  type AnyTool,
  defineTool,
  type Schema,
  type ToolContext,
  type ToolDefinition,
  ToolResult,
} from './backends/define-tool.js';
export { ConfigError, type ConfigInput, type PolicyInput } from './config/parse.js';
export type { Organisation } from './config/types.js';
export { BelayError, type BelayErrorOptions } from './errors/belay-error.js';
export type { Code, Effect } from './errors/codes.js';
export type { Envelope, Failure } from './errors/failure.js';
export type { Call, Guard, Next } from './guards/call.js';
export type { LookUpOrganisation } from './guards/organisation.js';
export { type Outcome, refuse } from './guards/outcome.js';
export type { Clock } from './runtime/clock.js';
export type { Logger } from './runtime/logger.js';
export { type Belay, type BelayOptions, createBelay } from './server/create-belay.js';
