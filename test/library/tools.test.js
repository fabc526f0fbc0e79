import { once } from 'node:events';
import { type } from 'arktype';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { connect } from '../../dist/client/index.js';
import { BelayError, createBelay, defineTool, ToolResult } from '../../dist/index.js';
import { post, recordingLogger } from '../gateway/support.js';
import { CLIENTS, officialClient } from '../interop/support/clients.js';
import { embed } from '../support/belay.js';
import { call, rpc } from '../support/wire.js';

/** Serves one tool, named `tool`, and counts its runs. */
async function serveTool({ run, ...definition }) {
  const logger = recordingLogger();
  const runs = [];
  const counted = (args, context) => run(args, context, runs.push(args));
  const { url } = await embed({}, { logger, tools: [defineTool({ name: 'tool', ...definition, run: counted })] });
  return { url, runs, logger, send: (args, options) => call(url, 'tool', args, options) };
}

test("a tool's refusal frees its key", async () => {
  const { send, runs } = await serveTool({
    run(_args, _context, count) {
      if (count === 1) throw new BelayError('INSUFFICIENT_CREDIT', 'Top up first.');
      return 'Paid.';
    },
  });
  const refusal = { code: 'INSUFFICIENT_CREDIT', message: 'Top up first.', effect: 'none' };
  expect((await send({}, { key: 'k' })).envelope).toMatchObject(refusal);
  expect(await send({}, { key: 'k' })).toMatchObject({ replayed: false, result: { content: [{ text: 'Paid.' }] } });
  expect((await send({}, { key: 'k' })).replayed).toBe(true);
  expect(runs).toHaveLength(2);
});

test.for([new Error('password=hunter2'), 'password=hunter2'])(
  'anything else that it throws keeps the key, and is told only to the log (%#)',
  async (thrown) => {
    const { send, runs, logger } = await serveTool({ run: () => Promise.reject(thrown) });
    const answers = [await send({}, { key: 'k' }), await send({}, { key: 'k' })];
    for (const { envelope, text } of answers) {
      expect(envelope).toMatchObject({ code: 'INTERNAL', effect: 'unknown', retryable: false });
      expect(text).not.toContain('hunter2');
    }
    expect(runs).toHaveLength(1);
    expect(logger.entries).toMatchObject([{ requestId: answers[0].envelope.requestId, err: thrown }]);
  },
);

test("a client's error that escapes a tool is UPSTREAM_ERROR, and nothing a tool throws is a 401", async () => {
  const inner = await serveTool({ run: () => Promise.reject(new BelayError('AUTH_EXPIRED')) });
  expect((await inner.send()).status).toBe(200);
  const outer = await serveTool({
    async run() {
      const client = await connect(inner.url);
      await client.call('missing', {}).finally(() => client.close());
    },
  });
  expect((await outer.send()).envelope).toMatchObject({ code: 'UPSTREAM_ERROR', effect: 'unknown' });
});

test.for([
  ['zod', z.object({ title: z.string(), count: z.number().default(1) })],
  ['valibot', v.object({ title: v.string(), count: v.optional(v.number(), 1) })],
  ['arktype', type({ title: 'string', count: 'number = 1' })],
])('a %s schema is listed, checks the arguments and fills in its defaults', async ([, input]) => {
  const { url, send, runs } = await serveTool({ input, run: (args) => args });
  const [{ inputSchema }] = (await rpc(url, 'tools/list')).result.tools;
  expect(inputSchema).toMatchObject({ type: 'object', properties: { title: { type: 'string' } }, required: ['title'] });
  expect((await send({ title: 5 })).envelope).toMatchObject({
    code: 'INVALID_INPUT',
    details: { issues: [{ path: 'title' }] },
  });
  expect(runs).toEqual([]);
  expect((await send({ title: 'a' })).result.structuredContent).toEqual({ title: 'a', count: 1 });
});

test('under a JSON Schema, a long integer reaches the tool as a bigint and comes back exact', async () => {
  const input = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };
  const { url, send, runs } = await serveTool({ input, run: (args) => args });
  expect((await send({ id: '1' })).envelope.code).toBe('INVALID_INPUT');
  const params = '{"name":"tool","arguments":{"id":9007199254740993}}';
  const { text } = await post(url, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
  expect(runs).toEqual([{ id: 9007199254740993n }]);
  expect(text).toContain('"structuredContent":{"id":9007199254740993}');
});

test('output is checked against its schema, and a write whose output is wrong is still applied', async () => {
  const { send } = await serveTool({ output: z.object({ id: z.number() }), run: (args) => args });
  expect((await send({ id: 1, secret: 'x' })).result.structuredContent).toEqual({ id: 1 });
  expect((await send({ id: 'x' })).envelope).toMatchObject({ code: 'INTERNAL', effect: 'applied', retryable: false });
});

test('a tool may return nothing, or a whole result, but not more than maxResult', async () => {
  const content = [{ type: 'image', data: 'AA==', mimeType: 'image/png' }];
  const values = [undefined, new ToolResult({ content }), 'é'.repeat(300)];
  const { send } = await serveTool({ maxResult: 500, run: ({ index }) => values[index] });
  expect((await send({ index: 0 })).result.content).toEqual([]);
  expect((await send({ index: 1 })).result.content).toEqual(content);
  expect((await send({ index: 2 })).envelope).toMatchObject({ code: 'RESULT_TOO_LARGE', effect: 'applied' });
});

test.for(CLIENTS)("the %s client hears a tool's progress, and its cancel aborts the tool's signal", async (kind) => {
  let reason;
  const { url } = await serveTool({
    kind: 'read',
    async run(_args, { progress, signal }) {
      progress(1, 2, 'Halfway');
      await once(signal, 'abort');
      reason = signal.reason.name;
    },
  });
  const cancel = new AbortController();
  let heard;
  const onprogress = (report) => {
    heard = report;
    cancel.abort();
  };
  const { call } = await officialClient(kind, url);
  await expect(call('tool', {}, { onprogress, signal: cancel.signal })).rejects.toThrow();
  expect(heard).toEqual({ progress: 1, total: 2, message: 'Halfway' });
  await expect.poll(() => reason).toBe('AbortError');
});

test('a mistake in a definition is named at start', async () => {
  const start = (...tools) => createBelay({ store: 'memory' }, { tools });
  const tool = { name: 'tool', run() {} };
  await expect(start(tool, tool)).rejects.toThrow('Two tools are named tool');
  await expect(start({ ...tool, rateLimt: '1/min' })).rejects.toThrow(/tool.*rateLimt.*rateLimit/s);
  await expect(start({ ...tool, input: { $ref: '#/missing' } })).rejects.toThrow('A schema of the tool tool');
});
