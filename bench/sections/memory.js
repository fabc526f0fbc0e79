import { paced, percentile } from '../harness/paced.js';
import { lazy, residentMb } from '../harness/processes.js';
import { figure, options, sized } from '../harness/settings.js';
import { gateway } from '../harness/targets.js';
import { limit } from '../harness/turns.js';
import { isCorrect, keyedWrite, read, readWith } from '../harness/workloads.js';
import { loader } from '../harness/wrk.js';

const CALLS = sized(5_000_000);
const TOOL_MS = 4000;

/** Reads of both eras and keyed writes in turn, with the memory after each turn. */
const soak = lazy(async () => {
  const belay = gateway('Belay soak');
  const { pid } = await belay.start();
  const readSeconds = options.quick ? 1 : 4;
  const turns = [
    [loader(belay, read()), readSeconds],
    [loader(belay, read({ era: 2025 })), readSeconds],
    [loader(belay, keyedWrite()), 1],
  ];
  const series = [];
  for (let calls = 0; calls < CALLS || series.length < 5;) {
    const [load, seconds] = turns[series.length % turns.length];
    const { right, wrong, example } = await load(seconds);
    if (wrong > 0 || right === 0) throw new Error(`${right} answers were correct and ${wrong} wrong: ${example}`);
    calls += right;
    series.push({ calls, mb: residentMb(pid) });
  }
  const fifth = (index) => {
    const part = series.filter((_, at) => Math.floor((at * 5) / series.length) === index);
    return percentile(
      part.map(({ mb }) => mb),
      0.5,
    );
  };
  return { early: fifth(1), late: fifth(4), peak: residentMb(pid, 'VmHWM'), series };
});

/** Offers a slow tool four times the calls that Belay lets be in flight, in two spells. */
const overload = lazy(async () => {
  const { url, pid } = await gateway('Belay overloaded').start();
  const workload = readWith({ delayMs: TOOL_MS });
  const spell = async () => {
    const calls = await paced(url, workload, 2000, options.quick ? 2 : 10);
    const others = calls.filter(({ number, answer }) => !isCorrect(workload, number, answer));
    const wrong = others.find(({ answer }) => !answer.includes('OVERLOADED'));
    if (wrong) throw new Error(`An answer was neither correct nor OVERLOADED: ${wrong.answer}`);
    if (others.length === 0) throw new Error('Nothing was refused.');
    return {
      refusalMs: percentile(
        others.map(({ ms }) => ms),
        0.99,
      ),
      peak: residentMb(pid, 'VmHWM'),
    };
  };
  const first = await spell();
  return { firstPeak: first.peak, ...(await spell()) };
});

const part = (run, field, label, unit = 'MB') => ({
  label,
  unit,
  async sample() {
    const seen = await run();
    return { value: seen[field], ...seen };
  },
});

export const plan = { warm: 0, rounds: 1 };
export const groups = [
  [
    { name: `Peak memory over ${figure(CALLS)} calls`, ours: part(soak, 'peak'), theirs: limit(200, 'MB'), atLeast: 1 },
    {
      name: 'Memory in the last fifth of those calls',
      ours: part(soak, 'late'),
      theirs: part(soak, 'early', 'the second fifth'),
      atLeast: 0.9,
    },
  ],
  [
    {
      name: 'Overload: peak memory after a second spell',
      ours: part(overload, 'peak'),
      theirs: part(overload, 'firstPeak', 'after the first'),
      atLeast: 0.8,
    },
    {
      name: 'Overload: p99 of refusals',
      ours: part(overload, 'refusalMs', 'Belay', 'ms'),
      theirs: limit(100, 'ms'),
      atLeast: 1,
    },
  ],
];
