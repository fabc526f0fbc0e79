import { setTimeout as delay } from 'node:timers/promises';
import type { Clock } from './clock.js';
import type { Trigger } from './trigger.js';

/** Resolves after `ms`, or as soon as `stop` fires. */
export const sleep = (clock: Clock, ms: number, stop?: Trigger<unknown>): Promise<void> =>
  new Promise((resolve) => {
    const cancel = clock.after(ms, resolve);
    stop?.on(() => {
      cancel();
      resolve();
    });
  });

/** The promise's value, or undefined if `ms` pass first. */
export const within = <Value>(clock: Clock, ms: number, promise: Promise<Value>): Promise<Value | undefined> =>
  new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(undefined));
    promise.then(resolve, reject).finally(cancel);
  });

/** Waits for the promise, for at most `ms` of real time, and holds the process open meanwhile. */
export async function patiently(ms: number, promise: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([promise, delay(ms, undefined, { signal: done.signal })]);
  done.abort();
}

/** The promise's value, or undefined if `stop` fires first. */
export const until = <Value>(stop: Trigger<unknown>, promise: Promise<Value>): Promise<Value | undefined> =>
  new Promise((resolve, reject) => {
    stop.on(() => resolve(undefined));
    promise.then(resolve, reject);
  });

/** Doubles from `firstMs` with each failure in a row. */
export const backoff = (failures: number, firstMs: number, longestMs: number): number =>
  Math.min(longestMs, firstMs * 2 ** failures);
