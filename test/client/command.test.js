import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';
import { belay, cli, embed } from '../support/belay.js';
import { ledgerServer } from '../support/scratch.js';
import { scenarios } from './support.js';

const start = await scenarios();
const calling = (...steps) => start({ steps: { 'tools/call': steps } });

test('it prints the value, with long integers exact, or with --json the whole result', async () => {
  const { url } = start();
  const plain = await belay(['call', url, 'read', '{"id":9007199254740993}']);
  expect(plain).toMatchObject({ code: 0, stderr: '' });
  expect(plain.stdout).toContain('"arguments":{"id":9007199254740993}');
  expect(JSON.parse((await belay(['call', url, 'read', '--json'])).stdout)).toHaveProperty('structuredContent.params');

  const text = calling({ result: { content: [{ type: 'text', text: 'two\nlines' }] } });
  expect((await belay(['call', text.url, 'read'])).stdout).toBe('two\nlines\n');
});

test('arguments on stdin may have a byte order mark and Windows line ends', async () => {
  const { url, requests } = start();
  await new Promise((resolve) => {
    execFile(process.execPath, [cli, 'call', url, 'read', '-'], resolve).stdin.end('\ufeff{\r\n  "n": 1\r\n}\r\n');
  });
  expect(requests('tools/call')[0].params.arguments).toEqual({ n: 1 });
});

test.each([
  [['{title:x}'], 'Quote them for the shell'],
  [['[1]'], 'must be a JSON object'],
  [['--timeout', 'soon'], 'number of seconds'],
])('%j is refused before any request', async (args, reason) => {
  const { url, seen } = start();
  expect(await belay(['call', url, 'write', ...args])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(reason),
  });
  expect(seen).toEqual([]);
});

test('a lost write says that it may have run, and how to ask again', async () => {
  const { url, requests } = calling('reset');
  const { code, stdout, stderr } = await belay(['call', url, 'durable']);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr.match(/trying again/g)).toHaveLength(2);
  expect(stderr).toMatch(/OUTCOME_UNKNOWN: .*\n {2}effect: unknown\./);
  expect(stderr).toContain(`--key ${requests('tools/call')[0].params._meta['belay/idempotency-key']}`);
});

test('--json gives a failure as one line on stdout', async () => {
  const { url } = calling({ status: 429, headers: { 'retry-after': '1740' }, body: '' });
  const { code, stdout, stderr } = await belay(['call', url, 'read', '--json']);
  expect([code, stderr]).toEqual([1, '']);
  const error = { code: 'RATE_LIMITED', retryAfterMs: 1_740_000, effect: 'none', message: expect.any(String) };
  expect(JSON.parse(stdout)).toMatchObject({ error });
});

test("a server's words cannot steer the terminal, and --timeout ends a silent call", async () => {
  const { url } = calling({ error: { code: 1, message: 'No\x1b[2J\r' } }, 'stall');
  expect((await belay(['call', url, 'write'])).stderr).toContain('No[2J\n');
  expect((await belay(['call', url, 'write', '--timeout', '0.2'])).stderr).toMatch(/TIMEOUT: .* 200 ms/);
});

test('through a gateway, the token is checked and a repeated --key writes once', async () => {
  const { server, rows } = ledgerServer();
  const token = 'a-token-of-some-length';
  const { url } = await embed({
    servers: { server },
    auth: { tokens: [{ token, subject: 'ana', scopes: ['tools:write'] }] },
  });
  const command = ['call', url, 'append', '--key', 'once'];
  expect(await belay(command)).toMatchObject({ code: 1, stderr: expect.stringContaining('AUTH_REQUIRED') });
  const first = await belay([...command, '--token', token]);
  expect(first.code).toBe(0);
  expect(await belay(command, { env: { ...process.env, BELAY_TOKEN: token } })).toEqual(first);
  expect(rows()).toHaveLength(1);
});
