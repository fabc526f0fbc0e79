import { Command, Option } from 'commander';
import { systemClock } from '../runtime/clock.js';
import { type StoreOptions, storeOptions, withStore } from './with-store.js';

const list = storeOptions(new Command('list'))
  .description('List the writes whose outcome is unknown, newest first')
  .option('--json', 'print one JSON object a line')
  .action(async (options: StoreOptions & { json?: boolean }) => {
    const [{ allUnknown }, { printRows, WRITE_COLUMNS }] = await Promise.all([
      import('../admin/unknown-writes.js'),
      import('../admin/listing.js'),
    ]);
    await withStore(options, async (store) => {
      const any = await printRows([await allUnknown(store)], options.json ? undefined : WRITE_COLUMNS);
      if (options.json) return;
      console.error(
        any
          ? '\nCheck whether each change was made, then run: belay writes resolve <request> --effect applied|none'
          : 'No write has an unknown outcome.',
      );
    });
  });

const resolve = storeOptions(new Command('resolve'))
  .description('Record whether a write of unknown outcome happened')
  .argument('<id>', "the write's request id, or its id")
  .addOption(
    new Option('--effect <effect>', 'applied: it happened, so retries are not run. none: it did not, so a retry runs')
      .choices(['applied', 'none'])
      .makeOptionMandatory(),
  )
  .action(async (id: string, { effect, ...options }: StoreOptions & { effect: 'applied' | 'none' }) => {
    const { resolveWrite } = await import('../admin/unknown-writes.js');
    const user = process.env.USER ?? process.env.USERNAME;
    await withStore(options, async (store) => {
      const { target } = await resolveWrite(store, systemClock, { id, effect, operator: user ? `cli:${user}` : 'cli' });
      const retry = effect === 'applied' ? 'will not run the tool again' : 'will run the tool';
      console.log(`Request ${target} is resolved as ${effect}. A retry with the same key ${retry}.`);
    });
  });

export const writesCommand = new Command('writes')
  .description('List and resolve writes whose outcome is unknown')
  .addCommand(list)
  .addCommand(resolve);
