import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { TARGETS } from './gateway.js';
import { runChaos } from './run.js';
import { passes, print } from './scorecard.js';
import { STORES } from './stores.js';

const atLeast = (least) => (text) => {
  const number = /^\d[\d,_]*$/.test(text) ? Number(text.replace(/[,_]/g, '')) : Number.NaN;
  if (number >= least) return number;
  throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
};

const options = program
  .name('npm run chaos --')
  .description('Sends keyed writes through three gateways while things break. Exits 1 if the scorecard fails.')
  .addOption(new Option('--store <name>', 'what the gateways share').choices(Object.keys(STORES)).default('sqlite'))
  .addOption(new Option('--target <name>', 'Belay, or a control').choices(Object.keys(TARGETS)).default('belay'))
  .option('--writes <count>', 'the fewest writes to send; they go on while faults remain', atLeast(1), 5000)
  .option('--faults <count>', 'how many times to kill, pause or cut off a process or the store', atLeast(0), 40)
  .option('--rate <count>', 'new writes a second, at most', atLeast(50), 300)
  .option('--seed <number>', 'fixes every choice, though not the timing', atLeast(0), 1)
  .option('--json', 'print the scorecard as JSON')
  .parse()
  .opts();

const folder = mkdtempSync(join(tmpdir(), 'belay-chaos-'));
const stop = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort(new Error(`Stopped by ${name}.`)));
const onProgress = (writes, faults) => console.error(`${writes} writes, ${faults} faults`);

try {
  const card = await runChaos(options, { folder, signal: stop.signal, onProgress });
  console.log(options.json ? JSON.stringify(card) : print(card));
  process.exitCode = passes(card) ? 0 : 1;
  if (passes(card) || options.target !== 'belay') rmSync(folder, { recursive: true, maxRetries: 5 });
  else console.error(`The ledger and the logs are in ${folder}.`);
} catch (error) {
  console.error(error.message);
  // Clients may still be retrying.
  process.exit(2);
}
