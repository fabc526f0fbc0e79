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
  // One call at a time, since calls that are unfinished when a round ends would count against the larger size.
  const sides = Object.entries({ '5 KB': 5e3, '50 KB': 5e4, '500 KB': 5e5, '5 MB': 5e6 }).map(([label, bytes]) =>
    throughput(plain, () => ({ ...workload(bytes), connections: 1 }), {
      label,
      unit: 'ns a byte',
      value: ({ medianMs }) => (medianMs * 1e6) / bytes,
    }),
  );
  return sides.slice(1).map((ours, at) => ({ name: `${kind} of ${ours.label}`, ours, theirs: sides[at], atLeast: 1 }));
}

// The sides are close, so one lucky round in five would decide a row.
export const plan = { warm: 10, rewarm: 1, rounds: 15, seconds: 1 };
export const groups = [
  tenfold(callers, 10_000),
  tenfold(tools, 1000),
  tenfold(keys, sized(1_000_000)),
  [...payloads('Argument', largeArgument), ...payloads('Result', largeResult)],
];
