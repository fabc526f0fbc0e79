import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from './random.js';

/** How many faults may be going on at once. */
const OVERLAP = 2;

/** Mostly brief. One in 20 outlasts the 5 s lease, and so every limit on waiting for a store. */
const lengthMs = (random) => (random.chance(0.05) ? random.between(5000, 7000) : random.between(50, 1500));

/** Each fault runs until it has healed. `weight` is how many of every 20 faults are of that kind. */
const FAULTS = {
  'killed gateways': { weight: 4, run: ({ gateway }) => gateway.kill().then(() => gateway.start()) },
  'paused gateways': { weight: 6, run: ({ gateway, ms }) => gateway.pause(ms) },
  'killed upstreams': { weight: 6, run: ({ gateway }) => gateway.killUpstream() },
  'killed stores': { weight: 1, onStore: true, run: ({ store }) => store.kill() },
  'unreachable stores': { weight: 3, onStore: true, run: ({ store, ms }) => store.cutOff(ms) },
};

/** Injects `faults` faults in an order that the seed fixes, and adds each to `counts`. */
export async function injectFaults({ seed, faults }, { gateways, store }, counts) {
  const random = seeded(seed, 'faults');
  const kinds = Object.keys(FAULTS).filter((kind) => store || !FAULTS[kind].onStore);
  const weighted = kinds.flatMap((kind) => Array(FAULTS[kind].weight).fill(kind));
  const busy = new Map();
  let begun = 0;

  async function inject() {
    // Even the shortest run has one of each.
    const kind = kinds[begun++] ?? random.pick(weighted);
    const [gateway, ms, restMs] = [random.pick(gateways), lengthMs(random), random.between(0, 300)];
    const everything = kind === 'killed stores' && store.killsGateways;
    const victims = everything ? [store, ...gateways] : [FAULTS[kind].onStore ? store : gateway];
    const healed = Promise.all(victims.map((victim) => busy.get(victim))).then(async () => {
      await sleep(restMs);
      counts[kind] = (counts[kind] ?? 0) + 1;
      await FAULTS[kind].run({ gateway, store, ms });
    });
    for (const victim of victims) busy.set(victim, healed);
    await healed;
  }

  await Promise.all(
    Array.from({ length: OVERLAP }, async () => {
      while (begun < faults) await inject();
    }),
  );
}
