import { Command, Option } from 'commander';
import type { LoadOptions } from '../config/load.js';
import { tuneV8 } from './tune-v8.js';

interface Options extends Omit<LoadOptions, 'file' | 'command'> {
  readonly config?: string;
  readonly stdio?: boolean;
}

export const serveCommand = new Command('serve')
  .description('Serve MCP servers behind every guard')
  .usage('[options] [--url URL | -- COMMAND...]')
  .argument('[command...]', 'the command that starts an MCP server on stdio')
  .option('-c, --config <file>', "Belay's config, or a desktop host's file of servers (default: belay.yaml)")
  .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
  .option('--port <port>', 'the port to listen on (default: 7420)')
  .option('--store <store>', 'sqlite:FILE, memory or redis://...')
  .option('--dialect <dialect>', 'how failures are written: belay, autociso, aeris or revspire')
  .option('--url <url>', 'the endpoint of an MCP server on HTTP')
  .addOption(
    new Option('--stdio', 'serve on stdin and stdout, with any token in BELAY_TOKEN').conflicts(['host', 'port']),
  )
  .action(async (command: string[], { config: file, stdio = false, ...overrides }: Options) => {
    tuneV8();
    const { runGateway } = await import('../server/gateway.js');
    await runGateway({ ...overrides, file, command }, stdio, (line) => console.error(line));
    // Ending by itself lets a tracing SDK send its last spans, but no stray handle may keep the process.
    setTimeout(() => process.exit(), 15_000).unref();
  });
