import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { answer } from '../fixtures/ledger-tools.js';
import { rpc } from '../support/wire.js';

export const toolNames = async (url) => (await rpc(url, 'tools/list')).result.tools.map(({ name }) => name);

/** The ledger's tools over HTTP until the current test ends. Given `authorization`, it answers 401 to any other. */
export async function httpServer({ authorization } = {}) {
  const methods = [];
  const server = createServer(async (request, response) => {
    methods.push(request.method);
    if (request.headers.authorization !== authorization) return response.writeHead(401).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const body = await text(request);
    const message = JSON.parse(body);
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(await answer(message, body)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, methods };
}
