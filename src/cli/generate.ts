import { Command, Option } from 'commander';
import type { SdkOptions } from '../codegen/generate.js';
import type { ToolDescription } from '../protocol/messages.js';

interface Options extends SdkOptions {
  readonly url?: string;
  readonly token?: string;
  readonly config?: string;
  readonly out: string;
  readonly check?: boolean;
  readonly force?: boolean;
}

export const generateCommand = new Command('generate')
  .description("Generate a typed TypeScript or Python SDK from a server's tools")
  .addOption(new Option('--url <url>', 'list the tools of a running MCP server').conflicts('config'))
  .addOption(new Option('--token <token>', 'the bearer token for --url').env('BELAY_TOKEN'))
  .option('-c, --config <file>', "list every tool of a Belay configuration's servers")
  .addOption(new Option('--lang <lang>', "the SDK's language").choices(['ts', 'python']).makeOptionMandatory())
  .requiredOption('--name <name>', 'the start of its class names: Acme gives AcmeClient')
  .requiredOption('--package <name>', 'its npm or Python package name')
  .requiredOption('--out <dir>', 'the folder to write it to')
  .option('--check', 'write nothing, and fail if the SDK in that folder is out of date')
  .addOption(new Option('--force', 'discard edits to generated files').conflicts('check'))
  .action(async (options: Options) => {
    const { checkOptions, generateSdk } = await import('../codegen/generate.js');
    const { Output } = await import('../codegen/output.js');
    checkOptions(options);
    if (!options.out) throw new Error('--out is empty. It must name a folder.');
    const sdk = generateSdk(await listTools(options), options);
    for (const warning of sdk.warnings) console.error(`warning: ${warning}`);

    const output = new Output(options.out, sdk);
    const tools = `${sdk.tools.size} ${sdk.tools.size === 1 ? 'tool' : 'tools'}`;
    if (options.check) {
      const drift = output.drift();
      if (drift.length > 0) throw new Error([`The SDK in ${options.out} is out of date:`, ...drift].join('\n  '));
      console.log(`The SDK in ${options.out} is up to date, with ${tools}.`);
    } else {
      output.write(options);
      console.log(`Wrote an SDK with ${tools} to ${options.out}.`);
    }
  });

async function listTools({ url, token, config }: Options): Promise<ToolDescription[]> {
  if (config) {
    const { loadConfig } = await import('../config/load.js');
    const server = await import('../server/list-tools.js');
    return server.listTools(loadConfig({ file: config }));
  }
  if (!url) throw new Error('Say where the tools are, with --url URL or -c FILE.');
  const { connect } = await import('../client/index.js');
  const client = await connect(url, { token });
  try {
    return await client.listTools();
  } finally {
    await client.close();
  }
}
