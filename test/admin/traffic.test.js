import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { standalone } from './support.js';

test('calls leave each range as it moves on, and the ring reuses their slots', async () => {
  const { clock, observe, overview } = await standalone();
  observe({ outcome: 'TIMEOUT' });
  observe({ replayed: true });
  expect((await overview()).points.at(-1)).toMatchObject({ calls: 2, replays: 1, failures: { TIMEOUT: 1 } });

  await clock.advance(6 * 60_000);
  expect(await overview(5)).toMatchObject({ total: { calls: 0 }, failing: [] });
  expect((await overview(15)).failing).toMatchObject([{ row: { tool: 'search', code: 'TIMEOUT' }, count: 1 }]);

  await clock.advance(54 * 60_000);
  observe();
  expect((await overview(60)).total).toMatchObject({ calls: 1, replays: 0 });
});

test('a heavily limited caller stays on top of a flood of others, and the table stays small', async () => {
  const { clock, observe, overview } = await standalone();
  for (let index = 0; index < 20_000; index++) {
    observe({ outcome: 'RATE_LIMITED', subject: index % 10 === 9 ? 'greedy' : `passer-${index}` });
    if (index % 2000 === 1999) await clock.advance(5000);
  }
  const { limited, failing, total } = await overview();
  expect(limited).toHaveLength(25);
  expect(limited[0]).toMatchObject({ row: { subject: 'greedy', org: 'acme', tool: 'search' }, count: 2000 });
  expect(total.failures).toEqual({ RATE_LIMITED: 20_000 });
  expect(failing).toEqual([]);
  expect(total.p50).toBeUndefined();
});

test('percentiles are within 5% or 1 ms of the true ones', async () => {
  const durations = fc.array(fc.oneof(fc.nat(30), fc.nat(600_000)), { minLength: 1, maxLength: 300, size: 'max' });
  const property = fc.asyncProperty(durations, async (values) => {
    const { observe, overview } = await standalone();
    for (const durationMs of values) observe({ durationMs });
    const { total } = await overview();
    const sorted = values.toSorted((a, b) => a - b);
    for (const percent of [50, 95, 99]) {
      const exact = sorted[Math.ceil((percent / 100) * sorted.length) - 1];
      expect(Math.abs(total[`p${percent}`] - exact)).toBeLessThanOrEqual(Math.max(1, exact * 0.05));
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});
