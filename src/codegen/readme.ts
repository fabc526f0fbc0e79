import type { Sdk, Tool } from './model/sdk.js';
import { NOTICE } from './text.js';

/** The tool that a README shows: if there is one, a read that needs no arguments. */
export function sampleTool({ tools }: Sdk): { path: string; needsArguments: boolean } {
  const needsArguments = (tool: Tool) => tool.parameters.fields.some(({ required }) => required);
  const reads = tools.filter(({ kind }) => kind === 'read');
  const tool = (reads.find((read) => !needsArguments(read)) ?? reads[0] ?? tools[0]) as Tool;
  return { path: tool.path.join('.'), needsArguments: needsArguments(tool) };
}

export const readme = ({ name, packageName }: Sdk, usage: string): string => `# ${packageName}

A typed client for the ${name} MCP server.
${NOTICE}

${usage}

A method returns the tool's structured content, else its text parsed as JSON, else its text. \`TOOL_META\` gives each
tool's method, kind, scopes and required feature.

Reads are retried. A write is retried only if the server honours idempotency keys for it, and then with the same key.

Every failure is an instance of \`${name}Error\`, with a \`code\`, \`retryable\`, and an \`effect\` of \`none\`,
\`applied\` or \`unknown\`.

- \`${name}AuthError\`: the token is missing, invalid or expired.
- \`${name}ScopeError\`: the token lacks a scope.
- \`${name}PermissionError\`: the caller or its organisation may not do this.
- \`${name}RateLimitError\`: a rate limit was reached.
- \`${name}TransportError\`: the network or a proxy failed.
- \`ToolError\`: any other failure.
`;
