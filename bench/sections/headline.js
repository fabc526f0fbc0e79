import { gateway, library, mcpProxy, peer } from '../harness/targets.js';
import { keyedWrite, read } from '../harness/workloads.js';
import { throughput } from '../harness/wrk.js';

const reads = (target) => ({
  2025: throughput(target, read({ era: 2025 })),
  2026: throughput(target, read()),
});

/** Belay's reads in each era and its keyed write, beside a peer's reads. */
function face(name, target, rival, readGoal, writeGoal) {
  const [ours, theirs] = [reads(target), reads(rival)];
  const write = { ours: throughput(target, keyedWrite()), theirs: theirs[2026] };
  return [
    { name: `${name}, read, 2025`, ours: ours[2025], theirs: theirs[2025], ...readGoal },
    { name: `${name}, read, 2026`, ours: ours[2026], theirs: theirs[2026], ...readGoal },
    { name: `${name}, durable keyed write (the peer reads)`, ...write, ...writeGoal },
  ];
}

const asGateway = face('Gateway', gateway('Belay gateway'), mcpProxy(), { atLeast: 5, aim: 8 }, { atLeast: 2, aim: 4 });
const asLibrary = face('Library', library, peer('tmcp', 'tmcp'), { atLeast: 2, aim: 3 }, { atLeast: 1, aim: 2 });

const [read2025, read2026] = asLibrary;
const besideSdks = [
  {
    name: read2025.name,
    ours: read2025.ours,
    theirs: throughput(peer('official SDK v1', 'sdk-v1'), read({ era: 2025 })),
  },
  { name: read2026.name, ours: read2026.ours, theirs: throughput(peer('official SDK v2', 'sdk-v2'), read()) },
];

export const plan = { warm: 10, rounds: 5, seconds: 2 };
export const groups = [asGateway, [...asLibrary, ...besideSdks]];
