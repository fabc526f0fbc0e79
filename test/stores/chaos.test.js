import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { passes, score } from '../../chaos/scorecard.js';
import { codeBlocks } from '../support/markdown.js';
import { repo } from '../support/scratch.js';
import { hasRedis } from '../support/stores.js';

const SHORT = ['--writes', '400', '--faults', '5', '--json'];

/** The guide's commands, each cut down to a short run. */
const commands = codeBlocks('docs/guarantee.md')
  .filter(({ lang }) => lang === 'sh')
  .flatMap(({ code }) => code.trim().split('\n'))
  .map((line) => /^npm run chaos -- ([^#]*)/.exec(line)[1].trim());

async function chaos(command) {
  const child = spawn(process.execPath, [repo('chaos/main.js'), ...command.split(/ +/), ...SHORT]);
  onTestFinished(() => child.kill());
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  expect(stdout, stderr).not.toBe('');
  return { code, ...JSON.parse(stdout) };
}

test('the guide runs both stores and both controls', () => expect(commands).toHaveLength(4));

for (const command of commands) {
  const control = command.includes('--target');
  const runnable = hasRedis || !command.includes('redis');
  test.runIf(runnable)(`${command} ${control ? 'shows duplicates' : 'passes'}`, { timeout: 300_000 }, async () => {
    const { code, violations, faults, outcomes } = await chaos(command);
    expect(outcomes.acknowledged).toBeGreaterThan(0);
    if (control) expect(violations.duplicates).toBeGreaterThan(0);
    else {
      expect(Object.entries(violations).filter(([, count]) => count > 0)).toEqual([]);
      expect(Object.keys(faults).filter((kind) => /^(killed|paused|unreachable)/.test(kind))).toHaveLength(5);
    }
    expect(code).toBe(control ? 1 : 0);
  });
}

const [NONE, SILENT] = [{ effect: 'none' }, {}];
const told = (run) => ({ effect: 'applied', run });

test.each([
  ['duplicates', [SILENT, told('b')], ['a', 'b']],
  ['acknowledged, but not in the ledger', [told('a')], []],
  ['acknowledged, but not in the ledger', [told('b')], ['a']],
  ['in the ledger, but every attempt said none', [NONE, NONE], ['a']],
  ['run by an attempt that said none', [NONE, told('a')], ['a']],
  ['given two different answers', [told('a'), told('b')], ['a']],
])('the scorecard catches: %s', (violation, attempts, runs) => {
  const card = score(
    [attempts],
    runs.map((run, attempt) => ({ write: 0, attempt, run })),
  );
  expect(card.violations[violation]).toBe(1);
  expect(passes(card)).toBe(false);
});

test('a run in which nothing was acknowledged fails', () => expect(passes(score([[NONE]], []))).toBe(false));
