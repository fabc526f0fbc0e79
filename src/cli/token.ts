import { Command, Option } from 'commander';
import type { TokenRequest } from '../auth/new-token.js';

export const tokenCommand = new Command('token').description('make bearer tokens');

tokenCommand
  .command('create')
  .description('print a new token, and the config entry that admits it')
  .option('--subject <name>', 'who holds it (default: a new name)')
  .option('--org <name>', "the holder's organisation")
  .option('--scopes <scopes...>', 'what it may do (default: tools:read,tools:write)')
  .option('--read-only', 'refuse its writes')
  .option('--expires <when>', 'a duration such as 90d, or a date such as 2030-01-31')
  .addOption(
    new Option('--admin', 'for the console and metrics instead').conflicts([
      'subject',
      'org',
      'scopes',
      'readOnly',
      'expires',
    ]),
  )
  .option('--json', 'print { token, entry } as JSON')
  .action(async (options: TokenRequest & { json?: boolean }) => {
    const { newToken } = await import('../auth/new-token.js');
    const { systemClock } = await import('../runtime/clock.js');
    const { token, entry } = newToken(options, systemClock.now());
    if (options.json) return console.log(JSON.stringify({ token, entry }));
    const { stringify } = await import('yaml');
    const config = stringify(options.admin ? { admin: entry } : { auth: { tokens: [entry] } }, { lineWidth: 0 });
    console.log(`The token, which is stored nowhere and cannot be shown again:\n\n${token}\n`);
    console.log(`Add this to the config. It holds only the token's hash:\n\n${config.trimEnd()}`);
  });
