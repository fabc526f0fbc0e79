// An official server on stdio that records its own spans. Its argument is its era.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

function build() {
  const server = new McpServer({ name: 'traced', version: '1.0.0' }, { openTelemetry: true });
  server.registerTool('save', { inputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
    content: [{ type: 'text', text }],
  }));
  return server;
}

if (process.argv[2] === 'legacy') await build().connect(new StdioServerTransport());
else serveStdio(build);
