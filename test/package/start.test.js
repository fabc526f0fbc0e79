import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freshClone, inTerminal, run } from './support.js';

test('`npm start` works on a fresh clone, and so does what it says to try', { timeout: 600_000 }, async () => {
  const cwd = freshClone();
  const { output, interrupt } = await inTerminal('npm', ['start', '--', '--port', '0'], /Ctrl-C/, { cwd });
  const [, files] = /behind Belay, on (.+)\.$/m.exec(output);
  const commands = output.match(/(?<=^ {2}).* call .*/gm);
  expect(commands).toEqual([commands[0], commands[0], expect.stringContaining('read_text_file')]);
  expect(await run('sh', ['-ec', commands.join('\n')], { cwd })).toContain('Buy: milk');
  expect(readFileSync(join(files, 'list.txt'), 'utf8')).toBe('Buy: milk\n');

  await run('sh', ['-c', commands[0].replace(/--key \S+/, '--key another')], { cwd });
  expect(readFileSync(join(files, 'list.txt'), 'utf8')).toBe('Buy: milk milk\n');

  await interrupt();
  expect(existsSync(files)).toBe(false);
  expect(await run('git', ['status', '--porcelain'], { cwd })).toBe('');
});
