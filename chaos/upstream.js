// A stdio MCP server that knows nothing of keys. Its one tool adds a line to the ledger every time it is called.
import { randomUUID } from 'node:crypto';
import { openSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [ledgerFile, leashPort] = process.argv.slice(2);
const ledger = openSync(ledgerFile, 'a');

// The run kills this process by closing the socket, so it needs no process id and can leave no orphan.
const die = () => process.kill(process.pid, 'SIGKILL');
connect(Number(leashPort), '127.0.0.1').on('error', die).on('close', die).resume();

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'ledger', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools: [{ name: 'append', inputSchema: { type: 'object' } }] }),
  async 'tools/call'({ arguments: { write, beforeMs, afterMs }, _meta }) {
    const run = randomUUID();
    await sleep(beforeMs);
    writeSync(ledger, `${JSON.stringify({ write, attempt: _meta?.['chaos/attempt'], run })}\n`);
    await sleep(afterMs);
    return { content: [{ type: 'text', text: run }] };
  },
};

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined || !method) return;
    const answer = methods[method]
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: 'Method not found' } };
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  })
  .on('close', () => process.exit());
