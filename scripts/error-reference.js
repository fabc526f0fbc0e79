// Writes docs/errors.md from the code table. Build first.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { retryRule, samples } from '../dist/admin/error-pages-samples.js';
import { DIALECTS } from '../dist/dialects/index.js';
import { CODES } from '../dist/errors/codes.js';

const codes = Object.keys(CODES);
const link = (code) => `[\`${code}\`](#${code.toLowerCase()})`;
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function section(code) {
  const { meaning, fix, details } = CODES[code];
  const fields = Object.entries(details).map(([name, text]) => `- \`details.${name}\`: ${text}`);
  return [`### ${code}`, '', meaning, '', `- Fix: ${fix}`, `- Retry: ${retryRule(code)}`, ...fields].join('\n');
}

function summary(code) {
  const { status, retryable, effect } = CODES[code];
  const thrown = `\`${samples(code, DIALECTS.belay, '')[0].errorClass}\``;
  if (code === 'UPSTREAM_ERROR') return [link(code), "the route's", 'by status', effect, thrown];
  return [link(code), status, retryable ? 'yes' : 'no', effect, thrown];
}

function spellings(code) {
  const cells = [DIALECTS.autociso, DIALECTS.aeris, DIALECTS.revspire].map((dialect) => {
    const forms = samples(code, dialect, '').map(({ status, wireCode }) => `${status} \`${wireCode}\``);
    return [...new Set(forms)].join(' or ');
  });
  return [link(code), ...cells];
}

export const errorReference = () => `# Error codes

<!-- Written by scripts/error-reference.js from src/errors/codes.ts. Edit those, not this file. -->

Every failure has one of these codes, and a code is never renamed. A running server shows each code's exact response at
\`/docs/errors/<code-in-kebab-case>\`. [Dialects](dialects.md) describes the envelope.

The table gives each code's defaults. The failure's own fields outrank them:

- \`effect\` is what this attempt changed: \`none\`, \`applied\` or \`unknown\`. A failed read is always \`none\`.
- \`retryable\` means that sending the same request again is safe and may succeed. It is false for a write that may have
  run, unless an idempotency key makes the repeat safe.

${table(['Code', 'Status', 'Retryable', "A write's effect", 'The client throws'], codes.map(summary))}

The client throws \`TransportError\` when the network or a proxy failed, whatever the code.

## Each code

${codes.map(section).join('\n\n')}

## In the vendors' dialects

Each cell is the HTTP status and the code on the wire. A cell has two forms where a write that is unsafe to repeat, or a
limit across all tools, is sent differently. The \`UPSTREAM_ERROR\` row is for a route that answered 503.

${table(['Code', '`autociso`', '`aeris`', '`revspire`'], codes.map(spellings))}
`;

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(new URL('../docs/errors.md', import.meta.url), errorReference());
}
