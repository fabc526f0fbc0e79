import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Clients } from './clients.js';
import { injectFaults } from './faults.js';
import { Gateway, TARGETS } from './gateway.js';
import { score } from './scorecard.js';
import { STORES } from './stores.js';

const GATEWAYS = 3;

/** Runs the experiment in `folder` and gives its scorecard. `onProgress` hears the counts so far, every few seconds. */
export async function runChaos(options, { folder, signal, onProgress }) {
  const target = TARGETS[options.target];
  const ledger = join(folder, 'ledger.jsonl');
  const gateways = [];
  const [processFaults, wireFaults] = [{}, {}];
  const clients = new Clients(options, gateways, wireFaults);
  const store = target.hasStore ? await STORES[options.store](folder, gateways) : undefined;
  const injected = () => Object.values(processFaults).reduce((sum, count) => sum + count, 0);
  const progress = setInterval(() => onProgress(clients.writes.length, injected()), 10_000);
  const start = Date.now();

  async function experiment() {
    while (gateways.length < GATEWAYS)
      gateways.push(await Gateway.create(target, { folder, ledger, store: store?.url }));
    await Promise.all(gateways.map((gateway) => gateway.start()));
    let injecting = true;
    await Promise.all([
      clients.run(() => injecting || clients.writes.length < options.writes),
      injectFaults(options, { gateways, store }, processFaults).finally(() => {
        injecting = false;
      }),
    ]);
    await clients.repeatLate();
  }

  try {
    await Promise.race([
      experiment(),
      new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    ]);
  } finally {
    clearInterval(progress);
    await Promise.all(gateways.map((gateway) => gateway.stop()));
    await store?.stop();
  }

  const rows = readFileSync(ledger, 'utf8').split('\n').filter(Boolean);
  const card = score(
    clients.writes,
    rows.map((row) => JSON.parse(row)),
  );
  card.violations['gateway crashes'] = gateways.reduce((sum, { crashes }) => sum + crashes, 0);
  return {
    target: options.target,
    store: store && options.store,
    seed: options.seed,
    seconds: Math.round((Date.now() - start) / 1000),
    faults: Object.fromEntries([processFaults, wireFaults].flatMap((counts) => Object.entries(counts).sort())),
    ...card,
  };
}
