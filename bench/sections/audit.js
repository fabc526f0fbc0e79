import { createHash } from 'node:crypto';
import { launch, lazy, MEASURED_CORE, residentMb } from '../harness/processes.js';
import { seedAudit } from '../harness/seed.js';
import { figure, sized } from '../harness/settings.js';
import { belayNode, CLI, configFile, gateway, stdioUpstream } from '../harness/targets.js';
import { limit } from '../harness/turns.js';

const RECORDS = sized(1_000_000);
const ADMIN = 'bench-admin-0000000000000000000000000000';

const full = lazy(() => seedAudit(RECORDS));
const tenth = lazy(() => seedAudit(RECORDS / 10));
const belay = gateway('Belay console', async () => ({
  store: (await full()).store,
  admin: { sha256: createHash('sha256').update(ADMIN).digest('hex') },
}));

/** Times one request of the console's. `ask(requestIds)` gives its path and how many records must come. */
function consoleRow(name, ask) {
  async function sample() {
    const { url } = await belay.start();
    const [path, count] = ask((await full()).requestIds);
    // Loads this process's HTTP client, which is not what is timed.
    await (await fetch(new URL('/healthz', url))).text();
    const start = performance.now();
    const response = await fetch(new URL(`/console/api/${path}`, url), {
      headers: { authorization: `Bearer ${ADMIN}` },
    });
    const text = await response.text();
    const value = performance.now() - start;
    if (JSON.parse(text).records?.length !== count) throw new Error(`${path} gave: ${text.slice(0, 300)}`);
    return { value };
  }
  return {
    name: `${name}, ${figure(RECORDS)} records`,
    ours: { unit: 'ms', sample },
    theirs: limit(200, 'ms'),
    atLeast: 1,
  };
}

function exportMemory(seeded, records) {
  async function sample() {
    const file = configFile({ store: (await seeded()).store, servers: { upstream: stdioUpstream() } });
    const { child, ended } = launch(MEASURED_CORE, [...belayNode('belay audit'), CLI, 'audit', '--json', '-c', file]);
    let [value, lines] = [0, 0];
    for await (const chunk of child.stdout.setEncoding('utf8')) {
      lines += chunk.split('\n').length - 1;
      // A process that has just ended has no figure.
      if (child.exitCode === null) value = residentMb(child.pid, 'VmHWM') || value;
    }
    const end = await ended;
    if (end.code !== 0) throw end;
    if (lines !== records) throw new Error(`belay audit printed ${lines} of ${records} records.`);
    return { value };
  }
  return { label: `${figure(records)} records`, unit: 'MB', sample };
}

const anyOf = (ids) => ids[Math.floor(Math.random() * ids.length)];

// An operator meets a cold console, so nothing is warmed and the slowest round counts.
export const plan = { warm: 0, rounds: 5, worst: true };
const exportRow = {
  name: `Peak memory of \`belay audit --json\`, ${figure(RECORDS)} records`,
  ours: exportMemory(full, RECORDS),
  theirs: exportMemory(tenth, RECORDS / 10),
  atLeast: 0.8,
};
export const groups = [
  [
    consoleRow("The console's first page", () => ['audit', 50]),
    consoleRow('Look-up by request id', (ids) => [`request?requestId=${anyOf(ids)}`, 1]),
  ],
  { rows: [exportRow], plan: { rounds: 1 } },
];
