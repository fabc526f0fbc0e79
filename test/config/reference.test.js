import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../dist/config/load.js';
import { generated } from '../../scripts/config-reference.js';
import { belay } from '../support/belay.js';
import { saved, setEnv } from '../support/config-files.js';
import { codeBlocks } from '../support/markdown.js';
import { repo, scratch } from '../support/scratch.js';

const schema = JSON.parse(readFileSync(repo('config.schema.json'), 'utf8'));
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(schema);

test('the JSON Schema and the reference are current (if not, run scripts/config-reference.js)', () => {
  expect({ schema, page: readFileSync(repo('docs/configuration.md'), 'utf8') }).toEqual(generated());
});

test.each([[{ sevrers: {} }], [{ defaults: { timeout: 30 } }], [{ tools: { a: { kind: 'both' } } }], [{ auth: null }]])(
  'an editor would flag %j',
  (config) => expect(fitsSchema(config)).toBe(false),
);

test('an editor accepts what init writes', async () => {
  const cwd = scratch();
  await belay(['init'], { cwd });
  expect(fitsSchema(parse(readFileSync(`${cwd}/belay.yaml`, 'utf8')))).toBe(true);
});

test("the guide's files load and its commands run", async () => {
  setEnv({ CRM_TOKEN: 'crm', ANA_TOKEN: 'ana' });
  const cwd = scratch();
  const blocks = codeBlocks('docs/configuration.md');
  expect(new Set(blocks.map(({ lang }) => lang))).toEqual(new Set(['sh', 'yaml', 'jsonc']));
  for (const { lang, code } of blocks) {
    if (lang === 'jsonc') saved('mcp.json', code, cwd);
    if (lang === 'yaml') {
      expect(loadConfig({ file: saved('belay.yaml', code) }).warnings).toEqual([]);
      expect(fitsSchema(parse(code))).toBe(true);
    }
    for (const line of lang === 'sh' ? code.trim().split('\n') : []) {
      expect(await belay(line.split(' ').slice(1), { cwd }), line).toMatchObject({ code: 0, stderr: '' });
    }
  }
});
