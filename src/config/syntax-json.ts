import { createRequire } from 'node:module';
import type { Node, ParseError } from 'jsonc-parser';
import type { Path } from './problems.js';
import { asWritten, Outline, type Syntax } from './syntax.js';

const require = createRequire(import.meta.url);

const ADVICE: Readonly<Record<string, string>> = {
  InvalidSymbol: 'Keys and text go in straight double quotes, and comments start with //.',
  InvalidEscapeCharacter: 'Write each backslash twice, as in "C:\\\\Users".',
  InvalidUnicode: 'Write each backslash twice, as in "C:\\\\users".',
};

/** JSON with comments and trailing commas. The parser is loaded only when a file needs it. */
export function parseJsonc(text: string): Syntax {
  const { parseTree, printParseErrorCode }: typeof import('jsonc-parser') = require('jsonc-parser');
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const outline = new Outline();

  function build(node: Node, path: Path): unknown {
    if (node.type === 'number') return asWritten(node.value, text.slice(node.offset, node.offset + node.length), path);
    if (!node.children) return node.value;
    const keys = new Set();
    const members = node.children.map((child, index) => {
      const [key, value] = node.type === 'array' ? [{ value: index }, child] : (child.children as [Node, Node]);
      const inner = [...path, key.value];
      outline.add(inner, child.offset, keys);
      return [key.value, build(value, inner)];
    });
    return node.type === 'array' ? members.map(([, value]) => value) : Object.fromEntries(members);
  }

  // Errors after the first are mostly its echoes.
  const [first] = errors;
  if (first) {
    const code = printParseErrorCode(first.error);
    const message = `Not valid JSON: ${code.replace(/\B[A-Z]/g, ' $&').toLowerCase()}. ${ADVICE[code] ?? ''}`.trim();
    outline.faults.push({ offset: first.offset, fatal: true, message });
  }
  return { value: root && !first ? build(root, []) : null, faults: outline.faults, offsetOf: outline.offsetOf };
}
