import type { Counts, Traffic } from '../views.js';
import { chart } from './chart.js';
import { h, update } from './dom.js';
import { compact, count, duration, latency } from './format.js';
import type { Series } from './plot.js';

/** Not amber or teal, which mean rate-limited and served in the chart beside it. */
const CODE_COLOURS = ['red', 'violet', 'brown', 'blue'];

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const limited = ({ failures }: Counts) => failures.RATE_LIMITED ?? 0;
const failed = (counts: Counts) => sum(Object.values(counts.failures)) - limited(counts);

const tile = (label: string, value: string, note: string) =>
  h('div', { class: 'tile' }, h('dt', {}, label), h('dd', {}, h('b', {}, value), h('span', {}, note)));

function share(part: number, { calls }: Counts): string {
  if (part === 0) return 'none';
  return `${part / calls < 0.001 ? '<0.1' : ((100 * part) / calls).toFixed(1)}% of calls`;
}

/** The figures and charts at the top of the overview. */
export function trafficPanel(): { elements: HTMLElement[]; show(traffic: Traffic, running: number): void } {
  const tiles = h('dl', { class: 'card tiles' });
  const calls = chart('Calls');
  const failures = chart('Failures by code');
  const latencies = chart('Latency');

  function show({ points, total, stepMs }: Traffic, running: number) {
    update(
      tiles,
      tile('Calls', count(total.calls), `${count(running)} running now`),
      tile('Failed', count(failed(total)), share(failed(total), total)),
      tile('Rate-limited', count(limited(total)), share(limited(total), total)),
      tile('Replayed', count(total.replays), 'repeats not run again'),
      tile(
        '95th percentile',
        latency(total.p95),
        total.p50 === undefined ? 'nothing timed' : `median ${latency(total.p50)}`,
      ),
    );

    const series = (name: string, colour: string, pick: (counts: Counts) => number | undefined): Series => ({
      name,
      colour,
      values: points.map(pick),
      overall: pick(total),
    });
    const frame = { start: total.start, stepMs, steps: points.length };
    const bars = { ...frame, shape: 'bars', axis: compact, figure: (value = 0) => count(value) } as const;

    calls.show({
      ...bars,
      emptyText: 'No calls yet',
      series: [
        series('Served', 'teal', (counts) => counts.calls - failed(counts) - limited(counts)),
        series('Failed', 'red', failed),
        series('Rate-limited', 'amber', limited),
      ],
    });

    const codes = Object.entries(total.failures)
      .filter(([code]) => code !== 'RATE_LIMITED')
      .sort((a, b) => b[1] - a[1])
      .map(([code]) => code);
    const rest = codes.splice(CODE_COLOURS.length);
    // In the order of their names, so that codes keep their colours as their ranks change.
    const byCode = codes
      .sort()
      .map((code, index) => series(code, CODE_COLOURS[index] ?? '', (counts) => counts.failures[code]));
    if (rest.length > 0) {
      byCode.push(
        series(`${rest.length} more`, 'grey', (counts) => sum(rest.map((code) => counts.failures[code] ?? 0))),
      );
    }
    failures.show({ ...bars, emptyText: 'No failures', series: byCode });

    latencies.show({
      ...frame,
      shape: 'lines',
      axis: duration,
      figure: latency,
      emptyText: 'Nothing timed yet',
      series: [
        series('p99', 'violet', (counts) => counts.p99),
        series('p95', 'blue', (counts) => counts.p95),
        series('Median', 'teal', (counts) => counts.p50),
      ],
    });
  }

  return { elements: [tiles, h('div', { class: 'charts' }, calls.element, failures.element, latencies.element)], show };
}
