import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { repo } from '../support/scratch.js';

function logged(script, { before = '', level = 'info' } = {}) {
  const module = JSON.stringify(pathToFileURL(repo('dist/admin/log.js')));
  const source = `${before}; const log = (await import(${module})).createLogger('${level}'); ${script}`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', source], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  expect(stdout).toBe('');
  return stderr.split('\n').slice(0, -1);
}

test('every line reaches a pipe as JSON, even when the process is killed at once', () => {
  const lines = logged(`for (let n = 0; n < 20000; n++) log.info({ n }, 'line'); process.kill(process.pid, 'SIGKILL')`);
  expect(lines).toHaveLength(20_000);
  expect(JSON.parse(lines.at(-1))).toEqual({
    level: 'info',
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    n: 19_999,
    msg: 'line',
  });
});

test('the level drops what is below it', () => {
  const script = `for (const level of ['debug', 'info', 'warn', 'error']) log[level]({}, level)`;
  expect(logged(script, { level: 'warn' }).map((line) => JSON.parse(line).msg)).toEqual(['warn', 'error']);
  expect(logged(script, { level: 'silent' })).toEqual([]);
});

test("an error keeps its text, code and cause, but not a client's credentials", () => {
  const [line] = logged(`
    const err = Object.assign(new TypeError('refused', { cause: new Error('root') }), { code: 'E1', headers: { authorization: 'hunter2' } });
    log.error({ err }, 'failed')`);
  expect(JSON.parse(line).err).toEqual({
    type: 'TypeError',
    message: 'refused: root',
    code: 'E1',
    stack: expect.stringContaining('    at '),
  });
});

test('a terminal gets readable lines with no control characters from the text', () => {
  const before = 'Object.assign(process.stderr, { isTTY: true, hasColors: () => false })';
  const script = String.raw`log.warn({ requestId: 'r1', tool: 'a\u001b[2J', why: 'two words', err: new Error('boom') }, 'It\nfailed')`;
  const [first, second] = logged(script, { before });
  expect(first.replace(/^[\d:.]+Z /, '')).toBe(
    String.raw`WARN  It\u000afailed requestId=r1 tool=a\u001b[2J why="two words"`,
  );
  expect(second).toBe('    Error: boom');
});
