import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { paced } from './paced.js';
import { cpuSeconds, folder, lazy, untilIdle } from './processes.js';
import { repo } from './settings.js';
import { requestOf, reserve } from './workloads.js';

// More than one core can answer.
const MOST_PER_SECOND = 200_000;
// A round in which nothing was answered is run again for twice as long, until it lasts this many seconds.
const LONGEST_WAIT = 16;

/** Gives a function that runs wrk for some seconds. `workload` may be a function that makes one. */
export function loader(target, workload) {
  const prepare = lazy(async () => {
    const { url, pid } = await target.start();
    const load = typeof workload === 'function' ? await workload() : workload;
    const { headers, body } = await requestOf(url, load);
    // A port opens before the upstream behind it is ready, so the load waits for one answer.
    await paced(url, load, 1, 1);
    const fields = Object.entries({ host: new URL(url).host, ...headers }).map((field) => `${field.join(': ')}\r\n`);
    const head = `POST /mcp HTTP/1.1\r\n${fields.join('')}`;
    const files = folder();
    for (const [name, text] of Object.entries({
      head,
      body,
      variants: load.variants?.join('\n') ?? '-',
      lacks: load.lacks.join('\n'),
    })) {
      writeFileSync(join(files, name), text);
    }
    return { url, pid, files, ...load };
  });

  return async function run(seconds) {
    const { url, pid, files, connections = 32, status, minBytes = 0, holds } = await prepare();
    const flags = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=30s', '-s', repo('bench/harness/load.lua')];
    const args = [files, reserve(seconds * MOST_PER_SECOND), status, minBytes, holds].map(String);
    const cpuBefore = cpuSeconds(pid);
    const { stdout } = await promisify(execFile)('wrk', [...flags, url, '--', ...args]);
    const cpu = cpuSeconds(pid) - cpuBefore;
    await untilIdle(pid);
    const [, numbers, example] = /RESULT (\d+ \d+ \d+ \d+) (.*)/s.exec(stdout);
    const [right, wrong, micros, medianMicros] = numbers.split(' ').map(Number);
    if (right === 0 && wrong > 0) throw new Error(`No answer was correct. The last: ${example}`);
    if (right === 0 && seconds < LONGEST_WAIT) return run(seconds * 2);
    const elapsed = micros / 1e6;
    return { right, wrong, example, perSecond: right / elapsed, medianMs: medianMicros / 1000, busy: cpu / elapsed };
  };
}

/** A side whose figure is correct answers a second, or `value` of what wrk saw. */
export function throughput(target, workload, { value = ({ perSecond }) => perSecond, ...side } = {}) {
  const load = loader(target, workload);
  async function sample(seconds) {
    const seen = await load(seconds);
    return { value: value(seen), ...seen };
  }
  return { label: target.label, unit: 'calls/s', target, sample, ...side };
}
