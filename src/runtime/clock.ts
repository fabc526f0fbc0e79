/** Time, passed in so that tests can move it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Runs `action` once after `ms`, unless the returned function is called first. */
  after(ms: number, action: () => void): () => void;
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Its timers never keep the process alive: sockets and children do that. */
export const systemClock: Clock = {
  now: Date.now,
  after(ms, action) {
    const timer = setTimeout(action, Math.min(ms, LONGEST_TIMER_MS)).unref();
    return () => clearTimeout(timer);
  },
};

/** Runs `action` every `ms` until the returned function is called. */
export function every(clock: Clock, ms: number, action: () => void): () => void {
  const tick = () => {
    stop = clock.after(ms, tick);
    action();
  };
  let stop = clock.after(ms, tick);
  return () => stop();
}
