// Writes config.schema.json and the tables of docs/configuration.md from the config's schema. Build first, format after.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { POLICY_DEFAULTS } from '../dist/config/policy-schema.js';
import { configSchema, MAY_BE_EMPTY } from '../dist/config/schema.js';

const path = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
const MARKER = '<!-- What follows is written by scripts/config-reference.js. -->';

/** Belay reads every single value from its text. These kinds can be written as something else; the rest cannot. */
const JSON_TYPES = {
  text: ['string', 'number', 'boolean'],
  integer: ['integer', 'string'],
  size: ['integer', 'string'],
  boolean: ['boolean', 'string'],
};

function narrow(node) {
  if (typeof node.title === 'string') node.type = JSON_TYPES[node.title] ?? 'string';
  else for (const child of Object.values(node)) if (child && typeof child === 'object') narrow(child);
}

function jsonSchema() {
  const schema = z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' });
  narrow(schema);
  for (const key of MAY_BE_EMPTY) {
    const section = schema.properties[key];
    if (section.type) section.type = [section.type, 'null'];
  }
  const { properties } = schema.definitions.policy;
  for (const [key, value] of Object.entries(POLICY_DEFAULTS)) properties[key].default = value;
  return { title: 'Belay configuration', ...schema };
}

const forms = (node) => (node.title ? [node] : (node.anyOf?.flatMap(forms) ?? node.allOf ?? [node]));
const isPolicy = (node) => forms(node).some((form) => form.$ref);
const code = (value) => `\`${value}\``;

function typeOf(node) {
  const describe = (form) => {
    if (form.$ref) return '[policy](#policy)';
    if (form.title) return form.title;
    if (form.enum || 'const' in form) return (form.enum ?? [form.const]).map(code).join(', ');
    if (form.items) return `list of ${typeOf(form.items)}`;
    if (form.additionalProperties) return `name: ${typeOf(form.additionalProperties)}`;
    return { object: 'mapping', string: 'text', null: '' }[[form.type].flat()[0]];
  };
  return forms(node).map(describe).filter(Boolean).join(' or ');
}

/** A row for each key beneath `node`, at any depth. */
function rows(node, prefix) {
  if (isPolicy(node)) return [];
  return forms(node).flatMap((form) => {
    if (form.items) return rows(form.items, `${prefix}[]`);
    if (form.additionalProperties) return rows(form.additionalProperties, `${prefix}.NAME`);
    return Object.entries(form.properties ?? {}).flatMap(([key, child]) => {
      const name = prefix ? `${prefix}.${key}` : key;
      const fallback = child.default === undefined || typeof child.default === 'object' ? '' : code(child.default);
      const cells = [
        code(name),
        typeOf(child),
        form.required?.includes(key) ? 'required' : fallback,
        child.description,
      ];
      return [{ name, text: `| ${cells.join(' | ')} |` }, ...rows(child, name)];
    });
  });
}

const table = (heading, entries) =>
  [
    `### ${heading}\n`,
    '| Key | Value | Default | Meaning |',
    '|---|---|---|---|',
    ...entries.map(({ text }) => text),
  ].join('\n');

const GROUPS = { Servers: /^servers/, Callers: /^(auth|scopes|plans|orgs|admin)/, Store: /^(store|audit)/ };

function reference(schema) {
  const grouped = (name) => Object.keys(GROUPS).find((heading) => GROUPS[heading].test(name)) ?? 'Gateway';
  const all = rows(schema, '');
  return [
    ...['Gateway', ...Object.keys(GROUPS)].map((heading) =>
      table(
        heading,
        all.filter(({ name }) => grouped(name) === heading),
      ),
    ),
    table('Policy', rows(schema.definitions.policy, '')),
  ].join('\n\n');
}

/** What config.schema.json and docs/configuration.md should hold. */
export function generated() {
  const schema = jsonSchema();
  const [guide] = readFileSync(path('docs/configuration.md'), 'utf8').split(MARKER);
  return { schema, page: `${guide}${MARKER}\n\n${reference(schema)}\n` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { schema, page } = generated();
  writeFileSync(path('config.schema.json'), `${JSON.stringify(schema, null, 2)}\n`);
  writeFileSync(path('docs/configuration.md'), page);
}
