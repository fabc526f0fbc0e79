import type { CallToolResult } from './options.js';
import { readJson } from './wire.js';

/** A result's structured content, else its text parsed as JSON, else its text. Other content comes back as it is. */
export function resultValue({ structuredContent, content }: CallToolResult): unknown {
  if (structuredContent !== undefined && structuredContent !== null) return structuredContent;
  if (content.length === 0) return undefined;
  if (!content.every((block) => block.type === 'text')) return content;
  const text = content.map((block) => block.text).join('\n');
  const parsed = readJson(text);
  return parsed === undefined ? text : parsed;
}
