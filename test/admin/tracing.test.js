import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { belay, configFile, serve } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { repo, scratch } from '../support/scratch.js';
import { call } from '../support/wire.js';
import { eventually, gateway } from './support.js';

const TRACE = '0af7651916cd43dd8448eb211c80319c';
const traceparent = `00-${TRACE}-b7ad6b7169203331-01`;
const SPAN_KINDS = { 2: 'server', 3: 'client' };

const blocks = codeBlocks('docs/operations.md');
const [install, start] = blocks
  .find(({ code }) => code.startsWith('npm install'))
  .code.trim()
  .split('\n');
const values = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** An OTLP collector, and a folder set up as the guide says. `envFor` gives the guide's environment for a service. */
async function traced() {
  const spans = [];
  const collector = createServer(async (request, response) => {
    for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
      const service = values(resource.attributes)['service.name'];
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        spans.push({ ...span, service, kind: SPAN_KINDS[span.kind], attributes: values(span.attributes) });
      }
    }
    response.end('{}');
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => collector.close());

  const cwd = scratch();
  symlinkSync(repo('node_modules'), join(cwd, 'node_modules'));
  writeFileSync(join(cwd, 'tracing.mjs'), blocks.find(({ lang }) => lang === 'js').code);
  const shown = Object.fromEntries([...start.matchAll(/(\w+)=(\S+)/g)].map(([, name, value]) => [name, value]));
  const endpoint = `http://127.0.0.1:${collector.address().port}`;
  const envFor = (service) => ({ ...shown, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_SERVICE_NAME: service });
  return { spans, cwd, envFor };
}

test('the guide installs the versions that these tests use', () => {
  const { devDependencies } = JSON.parse(readFileSync(repo('package.json'), 'utf8'));
  const wanted = [...install.matchAll(/ (@\S+)@(\S+)/g)];
  expect(wanted).toHaveLength(1);
  for (const [, name, version] of wanted) expect(devDependencies[name], name).toMatch(new RegExp(`^.${version}\\.`));
});

test.each(['modern', 'legacy'])('one trace spans the client, the gateway and a %s upstream', async (era) => {
  const { spans, cwd, envFor } = await traced();
  const upstream = {
    command: process.execPath,
    args: [repo('test/admin/traced-server.js'), era],
    cwd,
    // Belay may stop its child at any time, so the child does not hold spans back.
    env: { ...envFor('upstream'), OTEL_BSP_SCHEDULE_DELAY: '10' },
  };
  const { url } = await serve(['-c', configFile({ servers: { upstream } })], {
    cwd,
    env: { ...envFor('gateway'), OTEL_BSP_SCHEDULE_DELAY: '10' },
  });
  const called = await belay(['call', url, 'save', '{"text":"private-text"}'], { cwd, env: envFor('client') });
  expect(called).toMatchObject({ code: 0, stdout: expect.stringContaining('private-text') });

  const calls = () => spans.filter(({ name }) => name === 'tools/call save');
  await eventually(() => expect(calls()).toHaveLength(3));
  const [client, middle, last] = ['client', 'gateway', 'upstream'].map((name) =>
    calls().find(({ service }) => service === name),
  );
  expect(client.kind).toBe('client');
  expect(middle).toMatchObject({ traceId: client.traceId, parentSpanId: client.spanId, kind: 'server' });
  expect(last).toMatchObject({ traceId: client.traceId, parentSpanId: middle.spanId, kind: 'server' });
  expect(middle.attributes).toMatchObject({ 'mcp.method.name': 'tools/call', 'gen_ai.tool.name': 'save' });
  expect(JSON.stringify(middle)).not.toContain('private');
});

test('spans name a failure and a replay, and those still held are sent at shutdown', async () => {
  const { spans, cwd, envFor } = await traced();
  const env = { ...envFor('gateway'), OTEL_BSP_SCHEDULE_DELAY: '600000' };
  const { url, stop } = await gateway({}, { cwd, env });
  const { envelope } = await call(url, 'append_strict', {}, { era: 'legacy', meta: { traceparent } });
  for (let count = 0; count < 2; count++) await call(url, 'append', {}, { key: 'once', meta: { traceparent: 'junk' } });
  expect(spans).toEqual([]);

  expect(await stop()).toBe(0);
  expect(spans).toMatchObject([
    {
      traceId: TRACE,
      status: { code: 2 },
      attributes: { 'belay.request.id': envelope.requestId, 'belay.code': 'INVALID_INPUT', 'belay.effect': 'none' },
    },
    { name: 'tools/call append', status: expect.not.objectContaining({ code: 2 }) },
    { attributes: { 'belay.replayed': true } },
  ]);
});

test("with no SDK, the caller's trace context reaches the upstream as it came", async () => {
  const { url, rows } = await gateway();
  const meta = { traceparent, tracestate: 'vendor=1', baggage: 'tier=gold' };
  await call(url, 'append', {}, { meta });
  expect(JSON.parse(rows()[0]).params._meta).toMatchObject(meta);
});
