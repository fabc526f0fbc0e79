import { describe, expect, test } from 'vitest';
import { rpc } from '../support/wire.js';
import { CLIENTS, officialClient, textOf } from './support/clients.js';
import { deskServer, gateway } from './support/upstreams.js';

const who = { who: 'a' };

describe.each([
  ['2025', 'stdio', 'legacy'],
  ['2025', 'http', 'legacy'],
  ['2026', 'stdio', 'both'],
  ['2026', 'http', 'both'],
])('before a %s server over %s', (_era, transport, eras) => {
  async function start() {
    const { server, rows } = await deskServer(transport, eras);
    return { url: await gateway(server), rows };
  }

  test('a keyed write that asks in two rounds takes effect once, and replays for every client', async () => {
    const { url, rows } = await start();
    const asked = [];
    const answer = ({ message }) => {
      asked.push(message);
      return { action: 'accept', content: { answer: message.toUpperCase() } };
    };
    const callers = [];
    for (const kind of CLIENTS)
      callers.push(await officialClient(kind, url, { answers: { 'elicitation/create': answer } }));

    const row = 'a, A SIZE, A COLOUR';
    for (const [index, first] of callers.entries()) {
      const key = CLIENTS[index];
      const result = await first.call('order', who, { key });
      expect(textOf(result), key).toBe(row);
      expect(result._meta?.['belay/replayed']).toBeUndefined();
      for (const again of callers) {
        expect(await again.call('order', who, { key })).toMatchObject({
          content: result.content,
          _meta: { 'belay/replayed': true },
        });
      }
      expect(asked.splice(0), key).toEqual(['a size', 'a colour']);
      expect(rows(), key).toEqual(Array(index + 1).fill(row));
    }
  });

  test('a copy that is sent while a question is open does not write a second time', async () => {
    const { url, rows } = await start();
    for (const [index, kind] of CLIENTS.entries()) {
      let copy;
      const answer = () => {
        copy ??= caller.call('order', who, { key: kind });
        return { action: 'accept', content: { answer: 'x' } };
      };
      const caller = await officialClient(kind, url, { answers: { 'elicitation/create': answer } });
      const results = [await caller.call('order', who, { key: kind }), await copy];
      expect(results.map(textOf), kind).toEqual(['a, x, x', 'a, x, x']);
      expect(rows(), kind).toHaveLength(index + 1);
    }
  });

  test("a client that cannot be asked gets an error, and the tool's write does not happen", async () => {
    const { url, rows } = await start();
    for (const kind of CLIENTS) {
      const { call } = await officialClient(kind, url);
      const outcome = await call('order', who).then(
        (result) => (result.isError ? textOf(result) : 'It succeeded.'),
        (error) => error.message,
      );
      expect(outcome, kind).toMatch(/elicit|capabilit|ask/i);
    }
    expect(rows()).toEqual([]);
  });

  test('logs come at the level that was asked for, and a cancel reaches the tool', async () => {
    const { url, rows } = await start();
    for (const kind of CLIENTS) {
      const { client, call, wantLogs, heard } = await officialClient(kind, url);
      await wantLogs('error');
      await call('narrate', { who: 'unwanted' });
      await wantLogs('info');
      await call('narrate', { who: kind });
      await expect.poll(() => heard('message').map(({ data }) => data), { message: kind }).toEqual([kind, kind, kind]);

      const stop = new AbortController();
      const waiting = call('wait', { who: kind }, { signal: stop.signal });
      await expect.poll(rows).toContain(`${kind} started`);
      stop.abort('Changed my mind');
      await expect(waiting).rejects.toThrow(/mind/);
      await expect.poll(rows).toContain(`${kind} cancelled`);
      await client.close();
    }
  });

  test('every listening client hears of a new tool, and can then call it', async () => {
    const { url } = await start();
    const callers = await Promise.all(CLIENTS.map((kind) => officialClient(kind, url)));
    for (const { watch } of callers) await watch();
    await callers[0].call('extend');
    for (const { client, call, heard } of callers) {
      await expect.poll(() => heard('tools/list_changed')).not.toEqual([]);
      expect((await client.listTools()).tools.map(({ name }) => name)).toContain('extra');
      expect(textOf(await call('extra'))).toBe('Newly added.');
    }
  });
});

test('a question during a list reaches a 2025 caller, and never gives a 2026 caller `input_required`', async () => {
  const url = await gateway((await deskServer('stdio', 'legacy', 'bare-desk-server')).server);
  const answers = { 'elicitation/create': () => ({ action: 'decline' }) };
  const { client } = await officialClient('v1', url, { answers });
  expect((await client.listPrompts()).prompts).toEqual([{ name: 'answered' }]);
  const { result } = await rpc(url, 'prompts/list', {}, { capabilities: { elicitation: {} } });
  expect(result).toMatchObject({ resultType: 'complete', prompts: [{ name: 'unanswered' }] });
});
