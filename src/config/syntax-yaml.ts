import { createRequire } from 'node:module';
import type { Document, ErrorCode } from 'yaml';
import type { Path } from './problems.js';
import { asWritten, checkDepth, Outline, type Syntax } from './syntax.js';

const require = createRequire(import.meta.url);

const QUOTE_IT = 'Put quotes around a key or value that starts with one of * & ! @ % ` | >.';

/** The parser's own messages may quote the file, and so a secret. */
const ADVICE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'A tab cannot indent. Use spaces.',
  BAD_DQ_ESCAPE: 'A backslash in double quotes starts an escape. Put a Windows path in single quotes.',
  BAD_INDENT: 'Check the indentation, and that every bracket is closed.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around a value that holds ": ".',
  MULTILINE_IMPLICIT_KEY: 'A key is followed by a colon and a space.',
  MISSING_CHAR: 'A quote, comma, colon or bracket is missing, or the indentation is uneven.',
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  BAD_ALIAS: QUOTE_IT,
};

/** YAML 1.2 with merge keys. The parser is loaded only when a file needs it. */
export function parseYaml(text: string): Syntax {
  const yaml: typeof import('yaml') = require('yaml');
  const [document, second] = compose(yaml, text);
  const outline = new Outline();
  const anchors = new Set<string>();
  const fail = (offset: number, advice: string) =>
    outline.faults.push({ offset, fatal: true, message: `Not valid YAML. ${advice}` });

  function walk(node: unknown, path: Path): void {
    if (!yaml.isNode(node)) return;
    const offset = node.range?.[0] ?? 0;
    if (yaml.isAlias(node)) {
      if (!anchors.has(node.source)) fail(offset, `No anchor has this name. ${QUOTE_IT}`);
      return;
    }
    // An anchor counts only once its node has ended, so that no value holds itself.
    if (node.anchor) anchors.delete(node.anchor);
    if (yaml.isScalar(node)) {
      if (node.value !== null && node.source) node.value = asWritten(node.value, node.source, path);
    } else if (yaml.isSeq(node)) {
      for (const [index, item] of node.items.entries()) {
        outline.add([...path, index], (yaml.isNode(item) && item.range?.[0]) || offset);
        walk(item, [...path, index]);
      }
    } else {
      const keys = new Set();
      for (const { key, value } of node.items) {
        if (!yaml.isScalar(key)) {
          fail((yaml.isNode(key) && key.range?.[0]) || offset, `A key must be text. ${QUOTE_IT}`);
          continue;
        }
        const merges = typeof key.value === 'symbol';
        if (!merges) key.value = key.source;
        const inner = merges ? path : [...path, String(key.value)];
        if (!merges) outline.add(inner, key.range?.[0] ?? offset, keys);
        walk(value, inner);
      }
    }
    if (node.anchor) anchors.add(node.anchor);
  }

  // Errors after the first are mostly its echoes.
  const [first] = [...document.errors, ...document.warnings];
  if (second) fail(second.range[0], 'A second document starts here, and a config has only one.');
  else if (!first) walk(document.contents, []);
  else if (text.startsWith('${', first.pos[0] - 1))
    fail(first.pos[0], 'Inside { } or [ ], put quotes around "${VAR}".');
  else fail(first.pos[0], ADVICE[first.code] ?? 'Check the indentation, brackets and quotes.');

  let value: unknown;
  try {
    if (!outline.faults.some((fault) => fault.fatal)) value = document.toJS({ maxAliasCount: 10_000 });
  } catch {
    fail(0, 'Its aliases expand too far, or `<<` merges something that is not a mapping.');
  }
  return { value, faults: outline.faults, offsetOf: outline.offsetOf };
}

/** Watches the depth on the way, since overflowing the stack inside the composer can abort the process. */
function compose(yaml: typeof import('yaml'), text: string) {
  const parser = new yaml.Parser();
  function* tokens() {
    for (const lexeme of new yaml.Lexer().lex(text)) {
      yield* parser.next(lexeme);
      checkDepth(parser.stack.length);
    }
    yield* parser.end();
  }
  // The composer's own search for duplicate keys takes quadratic time.
  const composer = new yaml.Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  return [...composer.compose(tokens(), true, text.length)] as [Document.Parsed, Document.Parsed?];
}
