// A side is `{ label, unit, sample(seconds) -> { value } }`. A row is `{ name, ours, theirs, atLeast?, aim? }`.
import { stopAll } from './processes.js';

/** A side that stands for a fixed limit. */
export const limit = (value, unit) => ({ label: 'the limit', unit, sample: () => ({ value }) });

/** Rates are better high; times and sizes, low. */
const isRate = ({ unit }) => unit.endsWith('/s');

function summarise(side, { samples, error }, worst) {
  const values = samples.map(({ value }) => value);
  const value = isRate(side) === Boolean(worst) ? Math.min(...values) : Math.max(...values);
  const { label, unit } = side;
  error ??= value > 0 ? undefined : 'No correct answer came in time.';
  return error ? { label, unit, samples, error } : { label, unit, samples, value };
}

/**
 * Warms the rows' sides, lets them take turns, and compares each one's best round (or, with `worst`, its worst).
 * A process is warmed for `warm` seconds at its first use, and for `rewarm` with each further workload.
 */
export async function takeTurns(rows, { warm, rewarm = warm, rounds, seconds, worst }) {
  const records = new Map(rows.flatMap(({ ours, theirs }) => [ours, theirs]).map((side) => [side, { samples: [] }]));
  async function attempt(side, duration) {
    const record = records.get(side);
    try {
      if (!record.error) return await side.sample(duration);
    } catch (error) {
      record.error = error.message;
    }
  }

  const warmed = new Set();
  for (const side of warm ? records.keys() : []) {
    await attempt(side, side.target && warmed.has(side.target) ? rewarm : warm);
    warmed.add(side.target);
  }
  for (let round = 0; round < rounds; round++) {
    for (const [side, { samples }] of records) {
      const sample = await attempt(side, seconds);
      if (sample) samples.push(sample);
    }
  }
  await stopAll();

  return rows.map((row) => {
    const [ours, theirs] = [row.ours, row.theirs].map((side) => summarise(side, records.get(side), worst));
    const ratio = isRate(ours) ? ours.value / theirs.value : theirs.value / ours.value;
    return { ...row, ours, theirs, ratio, met: ratio >= (row.atLeast ?? 0) };
  });
}
