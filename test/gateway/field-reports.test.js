// Faults seen in other proxies that no other file covers.
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { listServer } from '../codegen/support.js';
import { officialClient, textOf } from '../interop/support/clients.js';
import { official } from '../interop/support/upstreams.js';
import { embed } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { lines, scratch } from '../support/scratch.js';
import { call, rpc } from '../support/wire.js';
import { recordingLogger } from './support.js';

/** An upstream whose one tool reports progress and finishes when the test says so. */
async function puppet(defaults) {
  const clock = manualClock();
  let run;
  const slow = () => {
    const server = new McpServer({ name: 'slow', version: '1' });
    server.registerTool('work', { annotations: { readOnlyHint: true } }, ({ mcpReq }) => {
      const params = { progressToken: mcpReq._meta.progressToken, progress: 0 };
      return new Promise((resolve) => {
        run = {
          report: () => mcpReq.notify({ method: 'notifications/progress', params }),
          finish: () => resolve({ content: [{ type: 'text', text: 'done' }] }),
          signal: mcpReq.signal,
        };
      });
    });
    return server;
  };
  const { url } = await embed({ defaults }, { clock, servers: { slow } });
  async function start() {
    run = undefined;
    const answer = call(url, 'work');
    await expect.poll(() => run).toBeDefined();
    return { ...run, answer };
  }
  return { clock, start };
}

test('progress keeps a call alive though its caller asked for none, up to maxTimeout', async () => {
  const { clock, start } = await puppet({ timeout: '10s', maxTimeout: '1min' });
  async function work(seconds) {
    const run = await start();
    for (let passed = 0; passed < seconds && !run.signal.aborted; passed += 5) {
      await run.report();
      await clock.advance(0);
      await clock.advance(5000);
    }
    run.finish();
    return run.answer;
  }
  expect(textOf((await work(30)).result)).toBe('done');
  expect((await work(70)).envelope).toMatchObject({ code: 'TIMEOUT', details: { timeoutMs: 60_000 } });
});

test('under a limit of 120 s a 70 s tool succeeds, and a timeout names its layer and its limit', async () => {
  const { clock, start } = await puppet({ timeout: '120s' });
  const patient = await start();
  await clock.advance(70_000);
  patient.finish();
  expect(textOf((await patient.answer).result)).toBe('done');

  const late = await start();
  await clock.advance(120_000);
  expect((await late.answer).envelope).toMatchObject({
    code: 'TIMEOUT',
    details: { layer: 'belay', timeoutMs: 120_000 },
  });
  await expect.poll(() => late.signal.aborted).toBe(true);
});

test('a refusal on a tool with an output schema reaches the stock v1 client, and memory loses no write', async () => {
  const file = join(scratch(), 'graph.jsonl');
  const memory = { command: process.execPath, args: [official('memory')], env: { MEMORY_FILE_PATH: file } };
  const { url } = await embed({ servers: { memory: { ...memory, concurrency: 1 } }, defaults: { rateLimit: '5/min' } });
  const { client, call } = await officialClient('v1', url);
  expect((await client.listTools()).tools.find(({ name }) => name === 'create_entities').outputSchema).toBeDefined();
  const create = (name) => call('create_entities', { entities: [{ name, entityType: 'x', observations: [] }] });
  await Promise.all([...'abcde'].map(create));
  expect(lines(file)).toHaveLength(5);
  expect(textOf(await create('f'))).toMatch(/RATE_LIMITED.*\d+ s/s);
});

test('a dangling $ref spoils neither the list nor the call, and a recursive one is checked', async () => {
  const tree = { type: 'object', properties: { n: { type: 'integer' }, child: { $ref: '#' } } };
  const upstream = await listServer([
    { name: 'dangling', inputSchema: { type: 'object', properties: { a: { $ref: '#/$defs/Missing' } } } },
    { name: 'tree', inputSchema: tree },
  ]);
  const logger = recordingLogger();
  const { url } = await embed({ servers: { list: { url: upstream.url } } }, { logger });
  expect((await rpc(url, 'tools/list')).result.tools).toHaveLength(2);
  for (const a of [1, 2]) expect((await call(url, 'dangling', { a })).result.structuredContent.a).toBe(a);
  expect(logger.entries.filter(({ level }) => level === 'warn')).toMatchObject([{ tool: 'dangling' }]);
  const { envelope } = await call(url, 'tree', { child: { child: { n: 'x' } } });
  expect(envelope.details.issues).toMatchObject([{ path: 'child.child.n' }]);
});
