import type { Command } from 'commander';
import { systemClock } from '../runtime/clock.js';
import type { Store } from '../stores/store.js';

export type StoreOptions = { readonly config?: string; readonly store?: string };

export const storeOptions = (command: Command): Command =>
  command
    .option('-c, --config <file>', 'the config file that names the store (default: ./belay.yaml, if there is one)')
    .option('--store <store>', 'sqlite:<path> or redis://..., in place of the config');

/** Opens the store that `belay serve` would use, for as long as `action` runs. It never creates one. */
export async function withStore(options: StoreOptions, action: (store: Store) => Promise<void>): Promise<void> {
  const [{ loadConfig }, { openStore }, { createLogger }] = await Promise.all([
    import('../config/load.js'),
    import('../stores/open.js'),
    import('../admin/log.js'),
  ]);
  const config = loadConfig({ file: options.config, store: options.store });
  if (config.store.type === 'memory') {
    throw new Error('The memory store exists only inside the running server. Use its console, at /console.');
  }
  const store = await openStore(config.store, { clock: systemClock, logger: createLogger('error'), mustExist: true });
  try {
    await action(store);
  } finally {
    await store.close();
  }
}
