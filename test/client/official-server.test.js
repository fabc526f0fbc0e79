// The client against servers on the official SDK, with no gateway.
import { describe, expect, test } from 'vitest';
import { resultValue } from '../../dist/client/index.js';
import { deskServer } from '../interop/support/upstreams.js';
import { manualClock } from '../support/manual-clock.js';
import { clientOf, failureOf } from './support.js';

describe.each([
  ['http', 'both'],
  ['http', 'legacy'],
  ['stdio', 'both'],
  ['stdio', 'legacy'],
])('over %s, to a server of %s eras', (transport, eras) => {
  async function desk(options) {
    const { server, rows } = await deskServer(transport, eras);
    return { client: clientOf(server.url ?? server, options), rows };
  }

  test('questions are answered, and the time that a person takes does not count', async () => {
    const clock = manualClock();
    async function onElicit({ message }) {
      await clock.advance(3_600_000);
      return { action: 'accept', content: { answer: `my ${message}` } };
    }
    const { client, rows } = await desk({ onElicit, clock });
    await client.call('order', { who: 'ana' }, { timeoutMs: 1_000 });
    expect(rows()).toEqual(['ana, my ana size, my ana colour']);
  });

  test('progress, cancellation and `configure` work', async () => {
    let official;
    const { client, rows } = await desk({ configure: (each) => (official = each) });
    const steps = [];
    const onProgress = ({ progress }) => steps.push(progress);
    expect(resultValue(await client.call('narrate', { who: 'ana' }, { onProgress }))).toBe('ana');
    expect(steps).toEqual([1, 2, 3]);
    expect(official.getNegotiatedProtocolVersion()).toBe(eras === 'both' ? '2026-07-28' : '2025-11-25');

    const stop = new AbortController();
    const failure = failureOf(client.call('wait', { who: 'bo' }, { signal: stop.signal }));
    await expect.poll(rows).toContain('bo started');
    stop.abort();
    await failure;
    await expect.poll(rows).toEqual(['ana', 'bo started', 'bo cancelled']);

    expect(await failureOf(client.call('missing'))).toMatchObject({ code: 'TOOL_NOT_FOUND', effect: 'none' });
    expect(await failureOf(client.call('narrate', { who: 1 }))).toMatchObject({ code: 'INVALID_INPUT' });
  });
});
