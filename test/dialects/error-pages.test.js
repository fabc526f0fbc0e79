import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { decodeFailure } from '../../dist/dialects/decode.js';
import { CODES, codeSlug } from '../../dist/errors/codes.js';
import { BelayError, defineTool } from '../../dist/index.js';
import { cli, embed } from '../support/belay.js';
import { repo } from '../support/scratch.js';
import { call, request } from '../support/wire.js';

const thrower = (kind) =>
  defineTool({
    name: kind,
    kind,
    input: { type: 'object' },
    run({ code }) {
      throw new BelayError(code);
    },
  });
const tools = [thrower('read'), thrower('write')];

/** A page's status, and its markup with the escapes undone. */
async function open(url) {
  const response = await fetch(url);
  const text = (await response.text()).replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  return { status: response.status, text };
}

describe.for(['belay', 'autociso', 'aeris', 'revspire'])('%s', (dialect) => {
  test('the index links to a page for each code, with its cause, fix, retry rule, details and response', async () => {
    const { url } = await embed({ dialect }, { tools });
    const index = await open(new URL('/docs/errors', url));
    const links = new Map(
      [...index.text.matchAll(/<a href="([^"]+)"><code>(\w+)/g)].map(([, href, code]) => [code, href]),
    );
    expect([...links.keys()]).toEqual(Object.keys(CODES));
    for (const [code, { meaning, fix, details }] of Object.entries(CODES)) {
      const { status, text } = await open(links.get(code));
      expect(status).toBe(200);
      const words = text.replace(/<\/?code>/g, '`');
      for (const part of [meaning, fix, '>Retry<', ...Object.keys(details)]) expect(words).toContain(part);
      const [, shown, body] = /<pre>HTTP\/1\.1 (\d+)[^{]+(\{.+?)<\/pre>/s.exec(text);
      expect(decodeFailure({ status: Number(shown), body }).code).toBe(code);
    }
  });

  test('every code on the wire has a page, and every link in a failure opens', async () => {
    const { url } = await embed({ dialect, defaults: { rateLimit: 'off' } }, { tools });
    for (const code of [...Object.keys(CODES), 'A_CODE_OF_THE_TOOLS_OWN']) {
      for (const tool of ['read', 'write']) {
        const { status, text } = await call(url, tool, { code });
        const { docsUrl, wireCode } = decodeFailure({ status, body: text });
        expect(docsUrl !== undefined).toBe(dialect === 'belay' || dialect === 'aeris');
        const page = await open(docsUrl ?? new URL(`/docs/errors/${codeSlug(wireCode)}`, url));
        expect([code, page.status]).toEqual([code, 200]);
        if (code in CODES) expect(page.text).toContain(wireCode);
      }
    }
  });
});

test('pages need no token, and their links start at publicUrl', async () => {
  const auth = { tokens: [{ token: 'secret', subject: 'one', scopes: [] }] };
  const { url } = await embed({ auth, publicUrl: 'https://mcp.example.com' }, { tools });
  expect((await call(url, 'read')).envelope.docsUrl).toBe('https://mcp.example.com/docs/errors/auth-required');
  const { status, text } = await open(new URL('/docs/errors/', url));
  expect(status).toBe(200);
  expect(text).toContain('href="https://mcp.example.com/docs/errors/timeout"');
});

test('an unknown page is a 404 that does not repeat its address, and only GET and HEAD are served', async () => {
  const { url } = await embed({}, { tools });
  const { status, text } = await open(new URL('/docs/errors/%3Cb%3Emarker', url));
  expect(status).toBe(404);
  expect(text).not.toContain('marker');
  expect((await fetch(new URL('/docs/errors', url), { method: 'POST' })).status).toBe(405);
});

test.for(['belay', 'aeris'])('on stdio, a link in %s leads to a heading of the reference', async (dialect) => {
  const upstream = [process.execPath, repo('test/dialects/echo-server.js')];
  const child = spawn(process.execPath, [
    cli,
    'serve',
    '--stdio',
    '--store',
    'memory',
    '--dialect',
    dialect,
    '--',
    ...upstream,
  ]);
  onTestFinished(() => child.stdin.end());
  const failing = { isError: true, content: [{ type: 'text', text: 'The replica is read-only' }] };
  child.stdin.write(`${request('tools/call', { name: 'read', arguments: failing }).body}\n`);
  const [body] = await once(createInterface(child.stdout), 'line');
  const link = new URL(decodeFailure({ status: 200, body }).docsUrl);
  expect(link.hash).toBe('#read_only');
  expect(readFileSync(link, 'utf8')).toContain('### READ_ONLY\n');
});
