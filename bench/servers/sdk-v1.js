// The official SDK at its fastest: one lasting session, JSON answers, and no framework in front.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';
import { reply } from './tools.js';

async function openSession() {
  const server = new McpServer({ name: 'sdk-v1', version: '1.0.0' });
  server.registerTool('echo', { description: 'Repeats its text', inputSchema: { text: z.string() } }, reply);
  const opened = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, enableJsonResponse: true });
  await server.connect(opened);
  return opened;
}

const sessions = new Map();

createServer(async (request, response) => {
  const transport = sessions.get(request.headers['mcp-session-id']) ?? (await openSession());
  await transport.handleRequest(request, response);
  sessions.set(transport.sessionId, transport);
}).listen(Number(process.argv[2]), '127.0.0.1');
