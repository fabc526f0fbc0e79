// A server with no SDK and no checks, so that it is not what limits a gateway.
// Arguments: its era, how many more tools to list, and a port. Without a port it serves stdio.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { reply, toolNames } from './tools.js';

const [era, extraTools, port] = process.argv.slice(2);
const [string, number] = [{ type: 'string' }, { type: 'number' }];
const row = { type: 'object', properties: { id: { type: 'integer' }, price: number, note: string }, required: ['id'] };
const properties = {
  text: string,
  padding: string,
  bytes: number,
  delayMs: number,
  rows: { type: 'array', items: row },
};

const tools = ['echo', 'save', ...toolNames(Number(extraTools))].map((name) => ({
  name,
  description: 'Repeats its text',
  // No two schemas are the same, so none can share another's validator.
  inputSchema: { type: 'object', properties: { ...properties, [`${name}_option`]: string }, required: ['text'] },
  annotations: { readOnlyHint: name !== 'save' },
}));

const capabilities = { tools: {} };
const serverInfo = { name: 'upstream', version: '1.0.0' };
const uncached = { ttlMs: 0, cacheScope: 'private' };
const RESULTS = {
  2025: { initialize: { protocolVersion: '2025-11-25', capabilities, serverInfo }, ping: {}, 'tools/list': { tools } },
  2026: {
    'server/discover': { supportedVersions: ['2026-07-28'], capabilities, ...uncached },
    'tools/list': { tools, ...uncached },
  },
}[era];

function answer({ id, method, params }, send) {
  const result = method === 'tools/call' ? reply(params.arguments) : RESULTS[method];
  if (result && era === '2026') result.resultType = 'complete';
  const error = result ? undefined : { code: -32601, message: 'Method not found' };
  const text = JSON.stringify({ jsonrpc: '2.0', id, result, error });
  const delayMs = params?.arguments?.delayMs;
  if (delayMs) setTimeout(send, delayMs, text);
  else send(text);
}

function serveStdio() {
  let output = '';
  function flush() {
    process.stdout.write(output);
    output = '';
  }
  function send(text) {
    if (!output) process.nextTick(flush);
    output += `${text}\n`;
  }
  createInterface({ input: process.stdin })
    .on('line', (line) => {
      const message = JSON.parse(line);
      if (message.id !== undefined) answer(message, send);
    })
    .on('close', () => process.exit(0));
}

function serveHttp(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const message = JSON.parse(Buffer.concat(chunks));
    if (message.id === undefined) response.writeHead(202).end();
    else answer(message, (text) => response.setHeader('content-type', 'application/json').end(text));
  });
}

if (port) createServer({ keepAliveTimeout: 600_000 }, serveHttp).listen(Number(port), '127.0.0.1');
else serveStdio();
