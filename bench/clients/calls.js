// Arguments: `belay` or `official`, a URL and a result size. For each number of seconds on stdin, it makes one call
// after another for that long, and prints how many a second.
import { createInterface } from 'node:readline';

const [kind, url, size] = process.argv.slice(2);
const bytes = Number(size);

const CLIENTS = {
  async belay() {
    const { connect } = await import('../../dist/client/index.js');
    const client = await connect(url);
    return (args) => client.call('echo', args);
  },
  async official() {
    const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    const client = new Client({ name: 'bench', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    return (args) => client.callTool({ name: 'echo', arguments: args });
  },
};

const call = await CLIENTS[kind]();
process.once('SIGTERM', () => process.exit(0));
for await (const seconds of createInterface({ input: process.stdin })) {
  const start = performance.now();
  let calls = 0;
  for (; performance.now() - start < seconds * 1000; calls++) {
    const [{ text }] = (await call({ text: String(calls), bytes })).content;
    if (!text.startsWith(`echo:${calls};`) || text.length < bytes * 0.9) throw new Error('A wrong answer came.');
  }
  console.log((calls * 1000) / (performance.now() - start));
}
process.exit(0);
