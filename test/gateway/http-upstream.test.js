import { describe, expect, test } from 'vitest';
import { embed } from '../support/belay.js';
import { manualClock } from '../support/manual-clock.js';
import { call, rpc } from '../support/wire.js';
import { guarded, httpLedger, received } from './support.js';

const http = (settings, config) => guarded(config, { transport: 'http', ...settings });

describe.each(['legacy', 'modern'])('an HTTP upstream of the %s era', (era) => {
  test('a refused connection has no effect, and the same key runs later', async () => {
    const { url, rows, stop, start } = await http({ era });
    await stop();
    await call(url, 'echo');
    const write = () => call(url, 'append', {}, { key: 'k' });
    expect((await write()).envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', effect: 'none', retryable: true });
    expect((await fetch(new URL('/readyz', url))).status).toBe(503);
    await start();
    expect((await write()).envelope).toBeUndefined();
    expect(rows()).toHaveLength(1);
  });

  test("a 401 is not the caller's, and a long 429 is handed back with its wait", async () => {
    const { url, rows, requests } = await http({ era });
    for (const _ of [1, 2]) {
      const { status, envelope } = await call(url, 'append', { http: 401 }, { key: 'k' });
      expect([status, envelope]).toMatchObject([200, { code: 'CONNECTION_EXPIRED', effect: 'none', retryable: false }]);
    }
    expect(requests('tools/call')).toHaveLength(2);
    for (const args of [{ http: 429, retryAfter: 1200 }, {}]) {
      const { envelope } = await call(url, 'append', args, { key: 'l' });
      expect(envelope).toMatchObject({ code: 'RATE_LIMITED', effect: 'none', retryable: true });
      expect(envelope.retryAfterMs).toBeGreaterThan(1_000_000);
    }
    expect(requests('tools/call'), 'the wait is shared').toHaveLength(3);
    expect(rows()).toEqual([]);
  });

  test('a lost answer leaves a write unknown and is not sent again, and a read may be retried', async () => {
    const { url, rows } = await http({ era, breaker: 'off' });
    const faults = [502, 404, 'unrelated', 'cut', 'ended'];
    for (const fault of faults) {
      const write = () => call(url, 'append', { http: fault }, { key: `${fault}`, id: 'mine' });
      const { envelope, body } = await write();
      expect([body.id, envelope], `${fault}`).toMatchObject([
        'mine',
        { code: 'OUTCOME_UNKNOWN', effect: 'unknown', retryable: false },
      ]);
      if (fault === 502) expect(envelope.details).toMatchObject({ status: 502, excerpt: '<html>Bad gateway</html>' });
      if (fault === 'unrelated') expect(envelope.details).toMatchObject({ status: 200, excerpt: '{"status":"ok"}' });
      expect((await write()).envelope.code).toBe('OUTCOME_UNKNOWN');
      expect((await call(url, 'echo', { http: fault })).envelope).toMatchObject({
        code: 'UPSTREAM_UNAVAILABLE',
        effect: 'none',
        retryable: true,
      });
    }
    expect(rows()).toHaveLength(faults.length);
  });

  test('an unclosed frame is accepted, and a silent stream fails at the deadline and is cancelled', async () => {
    const { url, cancels } = await http({ era }, { tools: { echo: { timeout: '1s' } } });
    expect(received(await call(url, 'append', { http: 'unclosed' })).params.name).toBe('append');
    expect((await call(url, 'echo', { http: 'silent' })).envelope).toMatchObject({
      code: 'TIMEOUT',
      effect: 'none',
      retryable: true,
    });
    await expect.poll(cancels).not.toEqual([]);
  });

  test('a 5 MB result arrives intact, and a 20 MB one is refused', async () => {
    const { url } = await http({ era });
    expect((await call(url, 'echo', { bytes: 5e6 })).result.content[0].text === 'é€😀x'.repeat(5e5)).toBe(true);
    expect((await call(url, 'echo', { bytes: 2e7 })).envelope.code).toBe('RESULT_TOO_LARGE');
  });
});

test('after the upstream restarts, 10 calls at once cause one handshake and all succeed', async () => {
  const { url, rows, requests, stop, start } = await http();
  await stop();
  await start();
  const answers = await Promise.all(Array.from({ length: 10 }, (_, value) => call(url, 'append', { value })));
  expect(answers.map(({ envelope }) => envelope)).toEqual(Array(10).fill(undefined));
  expect(rows()).toHaveLength(10);
  expect(requests('initialize').map(({ headers }) => headers['mcp-session-id'])).toEqual([undefined, undefined]);
});

test('a session that is lost twice ends in an error, not a loop', async () => {
  const { url, requests } = await http();
  expect((await call(url, 'append', { http: 'forget' })).envelope).toMatchObject({
    code: 'UPSTREAM_UNAVAILABLE',
    effect: 'none',
  });
  expect(requests('tools/call')).toHaveLength(2);
});

test('20 calls at once to an upstream that allows a few a second all finish', async () => {
  const { url, rows } = await http();
  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, value) => call(url, 'append', { value, perSecond: 6 })),
  );
  expect(answers.map(({ envelope }) => envelope)).toEqual(Array(20).fill(undefined));
  expect(rows()).toHaveLength(20);
});

test('a 429 with no hint is backed off from for a bounded time', async () => {
  const clock = manualClock();
  const { url, requests } = await http({ clock });
  let answer;
  void call(url, 'append', { http: 429 }).then((got) => {
    answer = got;
  });
  await expect
    .poll(() => clock.advance(100).then(() => answer?.envelope))
    .toMatchObject({ code: 'RATE_LIMITED', effect: 'none' });
  expect(requests('tools/call').length).toBeGreaterThan(2);
  expect(requests('tools/call').length).toBeLessThan(10);
});

test('an upstream that is down at the start is used as soon as it is up', async () => {
  const { server, stop, start } = await httpLedger();
  await stop();
  const { url } = await embed({ servers: { server } });
  expect((await rpc(url, 'tools/list')).envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', retryable: true });
  expect((await call(url, 'append')).envelope).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', effect: 'none' });
  await start();
  expect((await call(url, 'append')).envelope).toBeUndefined();
});
