import { onTestFinished } from 'vitest';
import { manualClock } from '../support/manual-clock.js';
import { call, rpc } from '../support/wire.js';

/** Runs an example on a manual clock until the current test ends. Requests use the token `full` unless told otherwise. */
export async function example(start, { era, settings, ...options } = {}) {
  const clock = manualClock();
  const { url, close } = await start({
    clock,
    port: 0,
    settings: { log: { level: 'silent' }, ...settings },
    ...options,
  });
  onTestFinished(close);
  return {
    url,
    clock,
    call: (tool, args, token = 'full', more = {}) => call(url, tool, args, { era, token, ...more }),
    list: async (token = 'full') => (await rpc(url, 'tools/list', {}, { era, token })).result.tools,
  };
}

/** Sends `count` calls, one after another, and counts those that succeed. */
export async function successes(count, send) {
  let total = 0;
  for (let index = 0; index < count; index++) {
    const { result } = await send(index);
    if (result && !result.isError) total++;
  }
  return total;
}

/** A backend whose answer waits for `finish`, or for the call to be stopped. */
export function heldBackend() {
  const held = { runs: 0 };
  held.backend = (signal) =>
    new Promise((resolve, reject) => {
      held.runs++;
      held.finish = (value) => resolve(Response.json(value));
      signal.addEventListener('abort', () => reject(signal.reason));
    });
  return held;
}
