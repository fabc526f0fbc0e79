import { seedKeys } from '../harness/seed.js';
import { figure, sized } from '../harness/settings.js';
import { gateway, SCOPES, stdioUpstream } from '../harness/targets.js';
import { keyedWrite, largeArgument, largeResult, read, readOf } from '../harness/workloads.js';
import { throughput } from '../harness/wrk.js';
import { toolNames } from '../servers/tools.js';

function callers(count) {
  const variants = Array.from({ length: count }, (_, index) => `caller-${index}-`.padEnd(40, 'x'));
  const tokens = variants.map((token, index) => ({ token, subject: `user-${index}`, scopes: SCOPES }));
  const config = { auth: { tokens }, upstream: { ...stdioUpstream(), isolation: 'shared' } };
  return throughput(
    gateway(`${figure(count)} callers`, () => config),
    read({ token: '@V@', variants }),
  );
}

const tools = (count) =>
  throughput(
    gateway(`${figure(count)} tools`, () => ({ upstream: stdioUpstream(count) })),
    readOf(toolNames(count)),
  );

const keys = (count) =>
  throughput(
    gateway(`${figure(count)} stored keys`, async () => ({ store: (await seedKeys(count)).store })),
    keyedWrite(),
  );

function tenfold(side, count) {
  const ours = side(count);
  return [{ name: ours.label, ours, theirs: side(count / 10), atLeast: 0.8 }];
}

const plain = gateway('Belay gateway');

function payloads(kind, workload) {
  const [small, medium, large] = Object.entries({ '50 KB': 5e4, '500 KB': 5e5, '5 MB': 5e6 }).map(([label, bytes]) =>
    throughput(plain, () => workload(bytes), {
      label,
      unit: 'MB/s',
      value: ({ perSecond }) => (perSecond * bytes) / 1e6,
    }),
  );
  return [
    { name: `${kind} of ${medium.label}`, ours: medium, theirs: small, atLeast: 1 },
    { name: `${kind} of ${large.label}`, ours: large, theirs: medium, atLeast: 1 },
  ];
}

export const plan = { warm: 3, rewarm: 1, rounds: 5, seconds: 1 };
export const groups = [
  tenfold(callers, 10_000),
  tenfold(tools, 1000),
  tenfold(keys, sized(1_000_000)),
  [...payloads('Argument', largeArgument), ...payloads('Result', largeResult)],
];
