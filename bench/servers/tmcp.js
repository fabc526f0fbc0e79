// tmcp has no Node server of its own. Hono's adapter is built for speed: it avoids making real Request objects.
import { serve } from '@hono/node-server';
import { ValibotJsonSchemaAdapter } from '@tmcp/adapter-valibot';
import { HttpTransport } from '@tmcp/transport-http';
import { McpServer } from 'tmcp';
import * as v from 'valibot';
import { reply } from './tools.js';

const server = new McpServer(
  { name: 'tmcp', version: '1.0.0' },
  { adapter: new ValibotJsonSchemaAdapter(), capabilities: { tools: {} } },
);
const schema = v.object({ text: v.string(), bytes: v.optional(v.number()) });
server.tool({ name: 'echo', description: 'Repeats its text', schema }, reply);
const transport = new HttpTransport(server);

serve({ fetch: (request) => transport.respond(request), hostname: '127.0.0.1', port: Number(process.argv[2]) });
