import { describe, expect, test } from 'vitest';
import { CALLERS } from './callers.js';
import { faultProxy } from './fault-proxy.js';
import { scenarios } from './support.js';

const start = await scenarios();

describe.each(CALLERS)('%s', (_, callerOf) => {
  test.each([
    { when: 'after it connected', status: 502, width: 50, era: 'modern', connected: true },
    { when: 'after it connected', status: 404, width: 1, era: 'legacy', connected: true },
    { when: 'from the start', status: 503, width: 1, era: 'legacy', connected: false },
  ])('under HTTP $status $when, 1,000 calls send at most 1,200 requests', async ({ status, width, era, connected }) => {
    const proxy = await faultProxy(start({ era }).url);
    const call = await callerOf(proxy.url);
    if (connected) await call('read');

    Object.assign(proxy, { outage: { status }, requests: 0 });
    const outcomes = await call('read', {}, 1000, width);
    expect(outcomes.filter(({ error }) => error?.effect === 'none')).toHaveLength(1000);
    expect(proxy.requests).toBeLessThanOrEqual(1200);
    expect(proxy.requests).toBeGreaterThanOrEqual(1000);

    // Calls that work earn the retries back.
    proxy.outage = undefined;
    expect((await call('read', {}, 10)).filter(({ value }) => value)).toHaveLength(10);
    proxy.faults.push({ status: 503 });
    expect((await call('read'))[0]).toHaveProperty('value');
  });
});
