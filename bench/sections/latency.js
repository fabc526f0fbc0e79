import { paced, percentile } from '../harness/paced.js';
import { lazy, untilIdle } from '../harness/processes.js';
import { options } from '../harness/settings.js';
import { gateway, mcpProxy } from '../harness/targets.js';
import { isCorrect, read } from '../harness/workloads.js';
import { loader, throughput } from '../harness/wrk.js';

const belay = gateway('Belay gateway');
const proxy = mcpProxy();

function rowsFor(era) {
  const workload = read({ era });

  /** Warms both servers under full load, and then finds half of the proxy's best rate. */
  const halfOfMaximum = lazy(async () => {
    const [warm, round] = options.quick ? [1, 1] : [10, 2];
    const load = loader(proxy, workload);
    await loader(belay, workload)(round);
    await load(warm);
    return Math.max((await load(round)).perSecond, (await load(round)).perSecond) / 2;
  });

  const tail = (target) => ({
    label: target.label,
    unit: 'ms',
    async sample(seconds) {
      const rate = await halfOfMaximum();
      const { url, pid } = await target.start();
      const calls = await paced(url, workload, rate, seconds);
      await untilIdle(pid);
      const wrong = calls.find(({ number, answer }) => !isCorrect(workload, number, answer));
      if (wrong) throw new Error(`An answer was wrong: ${wrong.answer}`);
      return {
        value: percentile(
          calls.map(({ ms }) => ms),
          0.99,
        ),
        rate,
      };
    },
  });
  const median = (target) =>
    throughput(target, { ...workload, connections: 1 }, { unit: 'ms', value: ({ medianMs }) => medianMs });

  return [
    { name: `p99 at half of mcp-proxy's top rate, ${era}`, ours: tail(belay), theirs: tail(proxy), atLeast: 1 },
    { name: `Median at one connection, ${era}`, ours: median(belay), theirs: median(proxy), atLeast: 2 },
  ];
}

export const plan = { warm: 1, rounds: 5, seconds: 1 };
export const groups = [[2025, 2026].flatMap(rowsFor)];
