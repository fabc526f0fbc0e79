import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from 'commander';

export const initCommand = new Command('init')
  .description('write a first config file')
  .usage('[-c FILE] [--from FILE | --url URL | -- COMMAND...]')
  .argument('[command...]', 'the command that starts a server')
  .option('-c, --config <file>', 'the file to write; an existing one is never overwritten', 'belay.yaml')
  .option('--from <file>', "take the servers of a desktop host's or editor's file")
  .option('--url <url>', 'the endpoint of an HTTP server')
  .action(async (command: string[], { config: file, ...options }: { config: string; from?: string; url?: string }) => {
    const { starterConfig } = await import('../config/starter.js');
    const { text, servers, variables, warnings } = starterConfig(file, { ...options, command });
    mkdirSync(dirname(file), { recursive: true });
    try {
      // A host's file often holds secrets in the clear, so the copy is private.
      writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      throw new Error(`${file} already exists, and was left as it is. Name another file with -c.`);
    }
    for (const warning of warnings) console.error(`warning: ${warning}`);
    console.log(
      servers.length > 0 ? `Wrote ${file}, with: ${servers.join(', ')}.` : `Wrote ${file}. Add a server to it.`,
    );
    if (variables.length > 0) console.log(`It needs these environment variables: ${variables.join(', ')}.`);
    const option = file === 'belay.yaml' ? '' : ` -c ${file}`;
    console.log(`Next: belay check${option}, then belay serve${option}`);
  });
