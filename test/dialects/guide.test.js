import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../dist/config/parse.js';
import { defineTool } from '../../dist/index.js';
import { embed } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { pythonEnv } from '../support/python.js';
import { repo } from '../support/scratch.js';
import { call } from '../support/wire.js';

const blocks = (language) =>
  codeBlocks('docs/dialects.md').flatMap(({ lang, code }) => (lang === language ? code : []));
const withoutId = (json) => JSON.parse(json.replace(/[\da-f-]{36}/, 'id'));

test.for(['belay', 'autociso', 'aeris', 'revspire'].map((dialect, index) => [dialect, index]))(
  'the sample of %s is what a server sends',
  async ([dialect, index]) => {
    const auth = { tokens: [{ token: 'reader', subject: 'one', scopes: ['tools:read'] }] };
    const tools = [defineTool({ name: 'ticket_create', kind: 'write', run: () => 'done' })];
    const { url } = await embed({ dialect, auth, publicUrl: 'https://mcp.example.com' }, { tools });
    const { envelope, result, text } = await call(url, 'ticket_create', {}, { token: 'reader' });
    const sent = JSON.stringify(envelope) ?? result?.content[0].text ?? text;
    expect(withoutId(sent)).toEqual(withoutId(blocks('json')[index]));
  },
);

test('the programs print what their comments say', async () => {
  const { python, env } = await pythonEnv();
  for (const [code, program, ...flags] of [
    [blocks('js')[0], process.execPath, '--input-type=module', '-e'],
    [blocks('python')[0], python, '-c'],
  ]) {
    const printed = execFileSync(program, [...flags, code], { cwd: repo(), env, encoding: 'utf8' });
    expect(printed).toBe(/(?:\/\/|#) (.+\n)$/.exec(code)[1]);
  }
});

test('the config is valid', () => {
  expect(parseConfig(parse(blocks('yaml')[0])).servers[0].failureWhen).toEqual({ object: 'error' });
});
