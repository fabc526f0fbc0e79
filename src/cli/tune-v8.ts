import { executionAsyncResource } from 'node:async_hooks';
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const kept: object[] = [];

/** The young generation doubles until it can hold this much, which makes it 8 MB. */
const YOUNG_BYTES = 6e6;

/** V8's own limit adds 50 MB to the process for no speed, and cannot be set once it runs. The rate of growth can. */
function limitYoungGeneration(): void {
  let factor = 2;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    const wanted = young && young.space_used_size + young.space_available_size > YOUNG_BYTES ? 1 : 2;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${wanted}`);
    factor = wanted;
  }).observe({ type: 'gc' });
}

/** For the command's own process only. An application that uses the library keeps its own settings. */
export function tuneV8(): void {
  limitYoungGeneration();
  // Left alone, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  // After one slow spell, such as compiling many schemas, V8 would put every later call's objects in its old space.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // A full collection that finds no tick alive drops their hidden class, and `nextTick` is slow from then on.
  process.nextTick(() => kept.push(executionAsyncResource()));
}
