import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A proxy that spoils tool calls, one for each entry that is in `faults`, and passes on everything else.
 *   { status, headers }   answers by itself
 *   'lose'                lets the server answer, then drops the connection
 *   'cut'                 lets the server answer, then opens a stream and breaks it
 * While `outage` holds one of these, every request meets it. `calls` has each tool call's parameters and time.
 */
export async function faultProxy(target, faults = []) {
  const proxy = { faults, calls: [], requests: 0, outage: undefined };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const { method, params } = body.length > 0 ? JSON.parse(body) : {};
    proxy.requests++;
    if (method === 'tools/call') proxy.calls.push({ ...params, at: performance.now() });
    const fault = proxy.outage ?? (method === 'tools/call' ? faults.shift() : undefined);
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end('<title>Error</title>');

    const headers = { ...request.headers, host: new URL(target).host };
    const onward = forward(target, { method: request.method, headers }, async (answer) => {
      if (!fault) return answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      await buffer(answer);
      if (fault === 'lose') return response.destroy();
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: {"js', () => response.destroy());
    });
    onward.on('error', () => response.destroy()).end(body);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}/mcp` });
}
