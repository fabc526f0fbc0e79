import { type Clock, LONGEST_TIMER_MS } from '../runtime/clock.js';

/** Its timers keep the process alive, because between two attempts nothing else does. */
export const holdingClock: Clock = {
  now: () => Date.now(),
  after(ms, action) {
    const timer = setTimeout(action, Math.min(ms, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

/** Like `work`, but rejects as soon as `signal` aborts. Others may be waiting for the same work, so it runs on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export function sleep(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  let cancel: () => void;
  const woken = new Promise<void>((resolve) => {
    cancel = clock.after(ms, resolve);
  });
  return unlessAborted(woken, signal).finally(() => cancel());
}
