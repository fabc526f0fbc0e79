// The benchmark's own honesty. Nothing here asserts on speed.
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writePage } from '../../bench/report/page.js';
import { codeBlocks } from '../support/markdown.js';
import { repo, scratch } from '../support/scratch.js';

const equipped = process.platform === 'linux' && availableParallelism() > 1 && !spawnSync('wrk', ['-v']).error;

describe.skipIf(!equipped && !process.env.CI)('the benchmark (skipped without Linux, two cores and wrk)', () => {
  test('counts only the correct answers, and never repeats an id or a key', async () => {
    const { stopAll } = await import('../../bench/harness/processes.js');
    const { keyedWrite } = await import('../../bench/harness/workloads.js');
    const { loader } = await import('../../bench/harness/wrk.js');
    const [ids, keys] = [new Set(), new Set()];
    let received = 0;
    let first;
    const server = createServer(async (request, response) => {
      const { id, params } = await json(request);
      ids.add(id);
      keys.add(params._meta['belay/idempotency-key']);
      const text = `echo:${params.arguments.text};`;
      first ??= text;
      const [status, result] = [
        // The answer that the load waits for is not timed.
        [200, { text }],
        [200, { text }],
        [200, { text }],
        [500, { text }],
        [200, { text, isError: true }],
        [200, { text, _meta: { 'belay/replayed': true } }],
        [200, { text: first }],
      ][received++] ?? [200, {}];
      response.writeHead(status).end(JSON.stringify({ id, result }));
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    onTestFinished(stopAll);
    await once(server, 'listening');

    const url = `http://127.0.0.1:${server.address().port}/mcp`;
    const load = loader({ start: () => ({ url, pid: process.pid }) }, { ...keyedWrite(), connections: 1 });
    expect((await load(2)).right).toBe(2);
    await expect(load(1)).rejects.toThrow('No answer was correct');
    expect(received).toBeGreaterThan(7);
    expect([ids.size, keys.size]).toEqual([received, received]);
  });

  test("runs the guide's command, and its exit code follows its verdict", async () => {
    const [{ code: command }] = codeBlocks('docs/performance.md');
    // The suite has already built Belay, and other tests are reading that build.
    const direct = command.replace('npm run bench --', 'node bench/main.js');
    const [code, stdout] = await new Promise((resolve) => {
      execFile('sh', ['-c', direct], { cwd: repo() }, (error, output) => resolve([error?.code ?? 0, output]));
    });
    expect(stdout).toMatch(/\| Gateway, read, 2026 \| [\d,.]+ calls\/s \| mcp-proxy: .* \| 5x \| 8x \|/);
    expect(code).toBe(stdout.includes('**missed**') ? 1 : 0);
  });
});

test('writing the page replaces only the tables of the sections that ran', () => {
  const folder = scratch();
  const file = join(folder, 'performance.md');
  copyFileSync(repo('docs/performance.md'), file);
  const side = (value) => ({ label: 'a peer', unit: 'calls/s', value });
  const rows = (name) => [{ name, ours: side(4999), theirs: side(1000), ratio: 4.999, atLeast: 5, met: false }];

  const sections = ['headline', 'paths', 'latency', 'scale', 'memory', 'audit'];
  writePage(folder, Object.fromEntries(sections.map((name) => [name, rows(`Earlier ${name}`)])));
  const before = readFileSync(file, 'utf8');
  writePage(folder, { headline: rows('Later headline') });

  expect(readFileSync(file, 'utf8')).toBe(before.replace('Earlier headline', 'Later headline'));
  expect(before).toContain('| Earlier audit | 5,000 calls/s | a peer: 1,000 calls/s | 4.99x | 5x | **missed** |');
  expect(readFileSync(join(folder, 'performance.svg'), 'utf8')).toContain('Later headline');
});
