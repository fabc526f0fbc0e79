import { Command } from 'commander';

export const checkCommand = new Command('check')
  .description('find the mistakes in a config file, without starting anything')
  .option('-c, --config <file>', "Belay's config, or a desktop host's or editor's (default: belay.yaml)")
  .action(async (options: { config?: string }) => {
    const { configPath, loadConfig } = await import('../config/load.js');
    const { missingOnThisMachine } = await import('../config/environment.js');
    const { ConfigError } = await import('../config/problems.js');
    const { readUnexpanded } = await import('../config/source.js');
    const { summarise } = await import('../config/summary.js');

    const file = configPath({ file: options.config });
    if (file === undefined) throw new Error('There is no belay.yaml here. Name a file with -c, or run `belay init`.');
    const config = loadConfig({ file });
    for (const warning of config.warnings) console.error(`warning: ${warning}`);
    if (config.servers.length === 0) console.error(`warning: ${file}: There are no servers, and so no tools.`);
    const missing = [...missingOnThisMachine(config)];
    if (missing.length > 0) throw new ConfigError(missing.map(readUnexpanded(file).place));
    console.log(`${file} is valid.\n${summarise(config)}`);
  });
