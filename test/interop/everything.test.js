import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { cli, configFile } from '../support/belay.js';
import { pythonEnv } from '../support/python.js';
import { repo } from '../support/scratch.js';
import { CLIENTS, officialClient, textOf } from './support/clients.js';
import { everythingServer, gateway } from './support/upstreams.js';

const DOCUMENT = 'demo://resource/static/document/features.md';

const answers = {
  'elicitation/create': () => ({ action: 'accept', content: { name: 'typed by the caller' } }),
  'sampling/createMessage': ({ messages }) => ({
    role: 'assistant',
    model: 'test',
    content: { type: 'text', text: messages[0].content.text.toUpperCase() },
  }),
  'roots/list': () => ({ roots: [{ uri: 'file:///the/callers/root' }] }),
};

/** One use of each feature of the server, in order, on one connection. */
const FEATURES = {
  async tools({ client, call }) {
    expect(client.getInstructions()).toContain('Everything');
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['echo', 'trigger-sampling-request']));
    expect(textOf(await call('get-sum', { a: 2, b: 40 }))).toContain('42');
    expect((await call('get-structured-content', { location: 'Chicago' })).structuredContent.humidity).toBeTypeOf(
      'number',
    );
    expect((await call('get-tiny-image')).content).toContainEqual(expect.objectContaining({ mimeType: 'image/png' }));
  },
  async resources({ client }) {
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toContain(DOCUMENT);
    expect((await client.readResource({ uri: DOCUMENT })).contents[0].text).toContain('Features');
    await expect(client.readResource({ uri: 'demo://nowhere' })).rejects.toThrow(/not found/);
  },
  async templates({ client }) {
    const uri = 'demo://resource/dynamic/text/{resourceId}';
    expect((await client.listResourceTemplates()).resourceTemplates.map((each) => each.uriTemplate)).toContain(uri);
    const read = await client.readResource({ uri: uri.replace('{resourceId}', '7') });
    expect(read.contents[0].text).toContain('Resource 7');
    const argument = { name: 'resourceId', value: '7' };
    expect((await client.complete({ ref: { type: 'ref/resource', uri }, argument })).completion.values).toEqual(['7']);
  },
  async prompts({ client }) {
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toContain('args-prompt');
    const { messages } = await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Tromsø' } });
    expect(messages[0].content.text).toContain('Tromsø');
  },
  async completions({ client }) {
    const { completion } = await client.complete({
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'S' },
    });
    expect(completion.values).toEqual(['Sales', 'Support']);
  },
  // Before `progress`: a server that lacks the roots asks on a timer, and a 2026 caller hears nothing between rounds.
  async roots({ call }) {
    expect(textOf(await call('get-roots-list'))).toContain('file:///the/callers/root');
  },
  async progress({ call }) {
    const steps = [];
    const onprogress = ({ progress, total }) => steps.push(`${progress}/${total}`);
    await call('trigger-long-running-operation', { duration: 0.6, steps: 3 }, { onprogress });
    // The official clients drop a report that arrives in one read with the result, as the last one may.
    expect(steps[0]).toBe('1/3');
    expect(steps).toEqual(['1/3', '2/3', '3/3'].slice(0, steps.length));
  },
  async elicitation({ call }) {
    expect(textOf(await call('trigger-elicitation-request'))).toContain('typed by the caller');
  },
  async sampling({ call }) {
    expect(textOf(await call('trigger-sampling-request', { prompt: 'louder' }))).toContain('LOUDER');
  },
  async logging({ call, wantLogs, heard }) {
    await wantLogs('debug');
    // The log is tied to no request, so a 2026 caller gets only one that overtakes the result of its call.
    const logs = async () => {
      for (const _switch of ['on', 'off']) await call('toggle-simulated-logging');
      return heard('message').map(({ data }) => data);
    };
    await expect.poll(logs, { interval: 1000 }).toContainEqual(expect.stringMatching(/level.message/));
  },
  async subscriptions({ call, watch, heard }) {
    await watch(DOCUMENT);
    await call('toggle-subscriber-updates');
    await expect.poll(() => heard('resources/updated')).toContainEqual(expect.objectContaining({ uri: DOCUMENT }));
    await call('toggle-subscriber-updates');
  },
  async 'list changes'({ client, call, heard }) {
    const before = heard('resources/list_changed').length;
    await call('gzip-file-as-resource', { name: 'note.gz', data: 'data:text/plain,hello' });
    await expect.poll(() => heard('resources/list_changed').length).toBeGreaterThan(before);
    expect((await client.listResources()).resources.map(({ name }) => name)).toContain('note.gz');
  },
  async cancellation({ call }) {
    const stop = new AbortController();
    const options = { signal: stop.signal, onprogress: () => stop.abort('Changed my mind') };
    await expect(call('trigger-long-running-operation', { duration: 10, steps: 100 }, options)).rejects.toThrow(/mind/);
    expect(textOf(await call('echo', { message: 'still here' }))).toContain('still here');
  },
};

async function tour(kind, target) {
  const caller = await officialClient(kind, target, { answers });
  const faults = [];
  for (const [feature, use] of Object.entries(FEATURES)) {
    await use(caller).catch((error) => faults.push(`${feature}: ${error.message}`));
  }
  expect(faults).toEqual([]);
}

async function pythonTour(mode, target) {
  const { python } = await pythonEnv();
  const script = repo('test/interop/fixtures/everything_tour.py');
  const { stdout } = await promisify(execFile)(python, [script, mode, JSON.stringify(target)], { timeout: 100_000 });
  expect(JSON.parse(stdout)).toEqual({
    version: mode === 'legacy' ? '2025-11-25' : '2026-07-28',
    tool: expect.stringContaining('42'),
    resources: expect.arrayContaining([DOCUMENT]),
    templates: expect.arrayContaining(['demo://resource/dynamic/text/{resourceId}']),
    read: expect.stringContaining('Resource 7'),
    prompt: expect.stringContaining('Tromsø'),
    completions: ['Sales', 'Support'],
    progress: expect.arrayContaining([1]),
    elicitation: expect.stringContaining('typed by the caller'),
    sampling: expect.stringContaining('LOUDER'),
    roots: expect.stringContaining('file:///the/callers/root'),
    log: expect.stringMatching(/level.message/),
    updated: DOCUMENT,
  });
}

test('with no gateway, the everything server gives every feature', async () =>
  tour('v1', await everythingServer('stdio')));

const overHttp = (transport) => async () => gateway({ ...(await everythingServer(transport)), roots: true });

async function overStdio() {
  const file = configFile({ drain: '1s', servers: { everything: await everythingServer('stdio') } });
  return { command: process.execPath, args: [cli, 'serve', '--stdio', '-c', file] };
}

// The Python client is slow to start and cannot tell the upstream's transport, so it meets each of Belay's edges once.
const MODES = ['legacy', 'auto'];

describe.each([
  ['a stdio upstream', overHttp('stdio'), MODES],
  ['a Streamable HTTP upstream', overHttp('streamableHttp'), []],
  ['an HTTP+SSE upstream', overHttp('sse'), []],
  ['belay serve --stdio', overStdio, MODES],
])('through %s, the everything server gives every feature', (_route, start, modes) => {
  test.for(CLIENTS)('to the %s client', async (kind) => tour(kind, await start()));
  test.for(modes)('to the Python client in %s mode', { timeout: 300_000 }, async (mode) =>
    pythonTour(mode, await start()),
  );
});
