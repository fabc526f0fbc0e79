import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { reply } from './tools.js';

// The SDK builds a server for each request, so the schema is made once, outside.
const echo = { description: 'Repeats its text', inputSchema: z.object({ text: z.string() }) };
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'sdk-v2', version: '1.0.0' });
  server.registerTool('echo', echo, reply);
  return server;
});

createServer(toNodeHandler(handler)).listen(Number(process.argv[2]), '127.0.0.1');
