import { VERSION } from '../runtime/version.js';
import type { Store } from '../stores/store.js';
import type { Status } from './status.js';
import { DURATION_BOUNDS_MS, type ToolTotals, type Totals } from './totals.js';

type Labels = Readonly<Record<string, string>>;
type Sample = readonly [value: number | boolean, labels?: Labels, suffix?: string];

export const PROMETHEUS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

/** A scrape reads no more unknown writes than this. */
const MOST_UNKNOWN = 1000;

/** No sample while the store is down, since 0 would silence an alert that is still due. */
async function unknownWrites(store: Store): Promise<Sample[]> {
  if (store.fault !== undefined) return [];
  const writes = await store.writes.unknown(MOST_UNKNOWN).catch(() => undefined);
  return writes ? [[writes.length]] : [];
}

/** Every metric, in Prometheus's text format. */
export async function exposition(totals: Totals, status: Status, store: Store): Promise<string> {
  const unknown = await unknownWrites(store);
  const tools = [...totals.tools.values()];
  const servers = status.servers();
  const load = status.load();
  const cpu = process.cpuUsage();
  const perTool = (value: (tool: ToolTotals) => number) => tools.map((tool): Sample => [value(tool), labelsOf(tool)]);
  const perServer = (value: (server: (typeof servers)[number]) => number | boolean) =>
    servers.map((server): Sample => [value(server), { server: server.name }]);
  const calls = tools.flatMap((tool) =>
    [...tool.outcomes].map(([outcome, count]): Sample => [count, { ...labelsOf(tool), outcome }]),
  );

  const families: Record<string, readonly [type: string, help: string, samples: readonly Sample[]]> = {
    belay_calls_total: ['counter', 'Tool calls that have ended.', calls],
    belay_call_duration_seconds: [
      'histogram',
      'Time to answer a call that was not rate-limited.',
      tools.flatMap(durations),
    ],
    belay_replays_total: ['counter', 'Calls given a stored answer.', perTool((tool) => tool.replays)],
    belay_unknown_effects_total: [
      'counter',
      'Answers that left the effect of a write unknown.',
      perTool((tool) => tool.unknownEffects),
    ],
    belay_unknown_writes: ['gauge', 'Writes in the store that wait for an operator.', unknown],
    belay_calls_in_flight: ['gauge', 'Requests being served.', [[load.calls]]],
    belay_calls_parked: ['gauge', 'Calls waiting for input from their caller.', [[load.parked]]],
    belay_sessions: ['gauge', 'Open client sessions.', [[load.sessions]]],
    belay_upstream_up: ['gauge', 'Whether the server is up.', perServer((server) => server.state === 'up')],
    belay_upstream_breaker_open: [
      'gauge',
      'Whether its breaker is open.',
      perServer((server) => server.breaker === 'open'),
    ],
    belay_upstream_instances: ['gauge', 'Its live processes or sessions.', perServer((server) => server.instances)],
    belay_upstream_restarts_total: ['counter', 'Times it came back up.', perServer((server) => server.restarts)],
    belay_store_up: ['gauge', 'Whether the store accepts writes.', [[store.fault === undefined]]],
    belay_build_info: ['gauge', 'The version of Belay.', [[1, { version: VERSION }]]],
    process_cpu_seconds_total: ['counter', 'CPU time used.', [[(cpu.user + cpu.system) / 1e6]]],
    process_resident_memory_bytes: ['gauge', 'Resident memory.', [[process.memoryUsage.rss()]]],
  };

  let text = '';
  for (const [name, [type, help, samples]] of Object.entries(families)) {
    text += `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
    for (const [value, labels, suffix = ''] of samples) text += `${name}${suffix}${braces(labels)} ${Number(value)}\n`;
  }
  return text;
}

const labelsOf = ({ server, tool }: ToolTotals): Labels => ({ server, tool });

function durations(tool: ToolTotals): Sample[] {
  const labels = labelsOf(tool);
  let count = 0;
  const buckets = Array.from(tool.durations, (calls, index): Sample => {
    const bound = DURATION_BOUNDS_MS[index];
    count += calls;
    return [count, { ...labels, le: bound ? String(bound / 1000) : '+Inf' }, '_bucket'];
  });
  return [...buckets, [tool.durationSumMs / 1000, labels, '_sum'], [count, labels, '_count']];
}

const quote = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const braces = (labels?: Labels): string =>
  labels ? `{${Object.entries(labels).map(([name, value]) => `${name}=${quote(value)}`)}}` : '';
