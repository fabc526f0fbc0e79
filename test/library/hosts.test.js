import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { McpServer as ServerV1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import { McpServer } from '@modelcontextprotocol/server';
import express from 'express';
import { Hono } from 'hono';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { createBelay, defineTool } from '../../dist/index.js';
import { post } from '../gateway/support.js';
import { CLIENTS, officialClient, textOf } from '../interop/support/clients.js';
import { embed } from '../support/belay.js';
import { call } from '../support/wire.js';

const own = (_request, response) => response.send('own page');

const HOSTS = {
  'node:http': (belay) => belay.handler,
  Express: (belay) => express().use(belay.handler).get('/own', own),
  'Express with a JSON parser': (belay) => express().use(express.json(), belay.handler).get('/own', own),
  'Express with a raw parser, on one route': (belay) =>
    express()
      .use(express.raw({ type: '*/*' }))
      .all('/mcp', belay.handler)
      .get('/own', own),
  Hono: (belay) =>
    getRequestListener(
      new Hono().get('/own', (context) => context.text('own page')).all('*', ({ req }) => belay.fetch(req.raw)).fetch,
      { overrideGlobalObjects: false },
    ),
};

describe.each(Object.keys(HOSTS))('mounted in %s', (host) => {
  async function mount() {
    const rows = [];
    const append = defineTool({
      name: 'append',
      input: z.object({ row: z.string().or(z.bigint()) }),
      async run({ row }, { progress }) {
        progress(1);
        await new Promise((resolve) => setTimeout(resolve, 20));
        return `${rows.push(row)}`;
      },
    });
    const belay = await createBelay({ store: 'memory' }, { tools: [append] });
    const server = createServer(HOSTS[host](belay)).listen(0, '127.0.0.1');
    onTestFinished(() => belay.close().then(() => server.close().closeAllConnections()));
    await once(server, 'listening');
    return { url: `http://127.0.0.1:${server.address().port}/mcp`, rows };
  }

  test('every client gets progress, and a write sent twice lands once', async () => {
    const { url, rows } = await mount();
    for (const key of CLIENTS) {
      const { call } = await officialClient(key, url);
      const reports = [];
      const first = await call('append', { row: key }, { key, onprogress: (report) => reports.push(report) });
      expect(textOf(await call('append', { row: key }, { key }))).toBe(textOf(first));
      expect(reports).toEqual([{ progress: 1 }]);
    }
    expect(rows).toEqual(CLIENTS);
  });

  test('the last answer is sent before `close` resolves', async () => {
    let closed;
    const last = defineTool({
      name: 'last',
      async run() {
        closed = belay.close().then(() => server.close().closeAllConnections());
        await new Promise((resolve) => setTimeout(resolve, 20));
        return 'done';
      },
    });
    const belay = await createBelay({ store: 'memory' }, { tools: [last] });
    const server = createServer(HOSTS[host](belay)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    expect(textOf((await call(`http://127.0.0.1:${server.address().port}/mcp`, 'last', {})).result)).toBe('done');
    await closed;
  });

  test('a 64-bit integer is never rounded', async () => {
    const { url, rows } = await mount();
    const params = '{"name":"append","arguments":{"row":9007199254740993}}';
    const { text } = await post(url, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
    const parsed = host.includes('JSON parser');
    expect(rows).toEqual(parsed ? [] : [9007199254740993n]);
    expect(text.includes('Mount Belay before it')).toBe(parsed);
  });

  test("guards hold, and the application's own routes still work", async () => {
    const { url, rows } = await mount();
    const { envelope } = await call(url, 'append', { row: 1 });
    expect(envelope.code).toBe('INVALID_INPUT');
    expect((await call(url, 'append', { row: 'a' }, { headers: { origin: 'https://app.example' } })).status).toBe(403);
    expect(rows).toEqual([]);
    if (!host.includes('one route')) expect((await fetch(envelope.docsUrl)).status).toBe(200);
    if (host !== 'node:http') expect(await (await fetch(new URL('/own', url))).text()).toBe('own page');
  });
});

test.for([
  ['v1', ServerV1, { row: z.string() }],
  ['v2', McpServer, z.object({ row: z.string() })],
])('an unchanged official %s McpServer gains the guards', async ([, Server, inputSchema]) => {
  const rows = [];
  const notes = () => {
    const server = new Server({ name: 'notes', version: '1' });
    server.registerTool('append', { inputSchema }, ({ row }) => ({
      content: [{ type: 'text', text: `${rows.push(row)}` }],
    }));
    return server;
  };
  const { url } = await embed({ tools: { append: { rateLimit: '3/min' } } }, { servers: { notes } });
  const send = (row) => call(url, 'append', { row }, { key: 'k' });
  expect((await send(1)).envelope.code).toBe('INVALID_INPUT');
  expect([(await send('a')).replayed, (await send('a')).replayed]).toEqual([false, true]);
  expect((await send('a')).envelope.code).toBe('RATE_LIMITED');
  expect(rows).toEqual(['a']);
});
