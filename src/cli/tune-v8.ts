import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

const kept: object[] = [];

/** For the gateway's own process only. An application that uses the library keeps its own settings. */
export function tuneV8(): void {
  // Left alone, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  // After one slow spell, such as compiling many schemas, V8 would put every later call's objects in its old space.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // A full collection that finds no tick alive drops their hidden class, and `nextTick` is slow from then on.
  process.nextTick(() => kept.push(executionAsyncResource()));
}
