/** A clock that moves only when told to. */
export function manualClock(start = Date.parse('2027-01-01T00:00:00Z')) {
  let now = start;
  const timers = new Set();
  const turn = () => new Promise((resolve) => setImmediate(resolve));
  return {
    now: () => now,
    after(ms, action) {
      const timer = { at: now + ms, action };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    get timers() {
      return timers.size;
    },
    /** Fires each timer that falls due, in order, and lets what it started run. */
    async advance(ms) {
      const end = now + ms;
      for (;;) {
        let next;
        for (const timer of timers) if (timer.at <= end && (!next || timer.at < next.at)) next = timer;
        if (!next) break;
        timers.delete(next);
        now = Math.max(now, next.at);
        next.action();
        await turn();
      }
      now = end;
      await turn();
    },
  };
}
