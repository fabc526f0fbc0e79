import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { belay, cli, configFile } from '../support/belay.js';
import { scratch } from '../support/scratch.js';
import { call } from '../support/wire.js';
import { ANA, auth, eventually, gateway, record, storeOf } from './support.js';

const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

async function seeded(records) {
  const file = configFile({});
  const store = await storeOf(file);
  for (const each of records) store.audit.append(each);
  await store.close();
  return file;
}

function start(args, nodeOptions = []) {
  const child = spawn(process.execPath, [...nodeOptions, cli, 'audit', ...args]);
  onTestFinished(() => child.kill());
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  return { child, ended: once(child, 'close').then(([code]) => ({ code, stderr })) };
}

test('--follow shows real calls as they end, without arguments, keys, tokens or rate-limited calls', async () => {
  const { url, file } = await gateway({ auth, tools: { echo: { rateLimit: '1/min' } } });
  await call(url, 'echo', { value: 'private-text' }, { token: ANA });
  await call(url, 'echo', {}, { token: ANA });
  const lines = [];
  createInterface(start(['-c', file, '--json', '--follow']).child.stdout).on('line', (line) => lines.push(line));
  await eventually(() => expect(lines).toHaveLength(1));

  const write = () => call(url, 'append', { value: 'private-text', delayMs: 600 }, { token: ANA, key: 'private-key' });
  await write();
  await write();
  await eventually(() =>
    expect(jsonLines(lines.join('\n')).filter(({ outcome }) => outcome !== 'STARTED')).toMatchObject([
      { subject: 'ana', org: 'acme', server: 'ledger', tool: 'echo', outcome: 'OK', effect: 'none' },
      { tool: 'append', outcome: 'OK', effect: 'applied', replayed: false },
      { tool: 'append', outcome: 'OK', effect: 'applied', replayed: true },
    ]),
  );
  expect(lines.join()).not.toMatch(new RegExp(`private|${ANA}`));
});

test('each filter narrows the trail', async () => {
  const records = [
    record({ at: Date.now() - 3 * 3_600_000 }),
    record({ tool: 'create', kind: 'write', effect: 'applied' }),
    record({ subject: 'bo', outcome: 'TIMEOUT' }),
    record({ org: 'globex', outcome: 'over_quota' }),
  ];
  const file = await seeded(records);
  const cases = [
    [[], [0, 1, 2, 3]],
    [['--tool', 'create'], [1]],
    [['--subject', 'bo'], [2]],
    [['--org', 'globex'], [3]],
    [['--outcome', 'timeout'], [2]],
    [['--outcome', 'over_quota'], [3]],
    [['--effect', 'applied'], [1]],
    [['--failed'], [2, 3]],
    [
      ['--since', '2h', '--org', 'acme'],
      [1, 2],
    ],
    [['--until', new Date(records[0].at + 1000).toISOString()], [0]],
    [['--request-id', ` ${records[1].requestId.toUpperCase()} `], [1]],
    [
      ['--last', '2'],
      [2, 3],
    ],
  ];
  for (const [options, expected] of cases) {
    const { stdout } = await belay(['audit', '-c', file, '--json', ...options]);
    expect(jsonLines(stdout), options.join(' ')).toEqual(expected.map((index) => records[index]));
  }
});

test("a caller's text cannot steer the terminal or forge a line, and JSON keeps its value", async () => {
  const tool = 'x\u001b[2J\nforged\r\u009b31m\u202e\u2028\u007f';
  const file = await seeded([record({ tool, subject: 'Zoë\u0007' })]);
  const [table, json] = await Promise.all([belay(['audit', '-c', file]), belay(['audit', '-c', file, '--json'])]);
  expect(table.stdout).toMatch(/^TIME [ A-Z]+\n[ -~ë]+\n$/);
  expect(table.stdout).toContain('Zoë\\u0007 (acme)');
  expect(json.stdout).toMatch(/^[ -~ë]+\n$/);
  expect(JSON.parse(json.stdout).tool).toBe(tool);
});

test('a mistake is named, and no store is made by looking for one', async () => {
  const missing = join(scratch(), 'typo.db');
  const cases = [
    [['--store', `sqlite:${missing}`], 'typo.db'],
    [['--store', 'memory'], 'console'],
    [['--since', '2027-02-30'], 'not a time'],
    [['--since', '2027-01-31T09:00'], 'zone'],
    [['--effect', 'big'], 'none, applied or unknown'],
    [['--last', '0'], 'above 0'],
  ];
  for (const [options, cause] of cases) {
    expect(await belay(['audit', ...options])).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
  }
  expect(existsSync(missing)).toBe(false);
});

test('a trail larger than the heap streams to a slow reader, and stops quietly for one that leaves', async () => {
  const total = 60_000;
  const file = configFile({});
  const store = await storeOf(file);
  for (let index = 0; index < total; index++) {
    store.audit.append(record({ durationMs: index, tool: `${index}`.padEnd(1000, '.') }));
    if (index % 2000 === 0) await store.audit.read({}, { order: 'newest', limit: 1 });
  }
  await store.close();

  const slow = start(['-c', file, '--json'], ['--max-old-space-size=40']);
  await once(slow.child.stdout, 'readable');
  await sleep(1500);
  let inOrder = 0;
  for await (const line of createInterface(slow.child.stdout)) if (JSON.parse(line).durationMs === inOrder) inOrder++;
  expect(inOrder).toBe(total);
  expect(await slow.ended).toEqual({ code: 0, stderr: '' });

  const left = start(['-c', file, '--json', '--follow']);
  await once(left.child.stdout, 'data');
  left.child.stdout.destroy();
  expect(await left.ended).toEqual({ code: 0, stderr: '' });
});
