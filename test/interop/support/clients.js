import * as v2 from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioV2 } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as schemas from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished } from 'vitest';

export const CLIENTS = ['v1', 'v2 (2025)', 'v2 (2026)'];

const V1_SCHEMAS = {
  'elicitation/create': schemas.ElicitRequestSchema,
  'sampling/createMessage': schemas.CreateMessageRequestSchema,
  'roots/list': schemas.ListRootsRequestSchema,
};

export const textOf = (result) => result.content.map((block) => block.text ?? '').join('\n');

/**
 * Connects an official client to a URL or a `{ command, args }` until the test ends, and evens out the three APIs.
 * `answers` maps the methods that a server may ask for to their handlers; only those capabilities are declared.
 */
export async function officialClient(kind, target, { answers = {}, token } = {}) {
  const v1 = kind === 'v1';
  const modern = kind === 'v2 (2026)';
  const capabilities = Object.fromEntries(Object.keys(answers).map((method) => [method.split('/')[0], {}]));
  const client = new (v1 ? ClientV1 : v2.Client)(
    { name: 'interop', version: '1.0.0' },
    { capabilities, ...(modern && { versionNegotiation: { mode: { pin: '2026-07-28' } } }) },
  );
  for (const [method, answer] of Object.entries(answers)) {
    client.setRequestHandler(v1 ? V1_SCHEMAS[method] : method, ({ params }) => answer(params));
  }
  const notifications = [];
  client.fallbackNotificationHandler = async (notification) => void notifications.push(notification);

  // A 2025 client opens its stream for notifications in the background, and what is sent before that is lost.
  let streaming = typeof target !== 'string';
  const watchedFetch = async (url, init) => {
    const response = await fetch(url, init);
    streaming ||= init?.method === 'GET' && response.ok;
    return response;
  };
  const transport =
    typeof target === 'string'
      ? new (v1 ? HttpV1 : v2.StreamableHTTPClientTransport)(new URL(target), {
          fetch: watchedFetch,
          requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} },
        })
      : new (v1 ? StdioV1 : StdioV2)({ ...target, stderr: 'ignore' });
  onTestFinished(() => client.close());
  await client.connect(transport);

  let everyCall = {};
  return {
    client,
    call(name, args = {}, { key, ...options } = {}) {
      const params = { name, arguments: args, _meta: { ...everyCall, 'belay/idempotency-key': key } };
      return v1 ? client.callTool(params, undefined, options) : client.callTool(params, options);
    },
    /** The params of each notification of one kind so far. */
    heard: (name) =>
      notifications.filter(({ method }) => method === `notifications/${name}`).map(({ params }) => params),
    async wantLogs(level) {
      if (modern) everyCall = { [v2.LOG_LEVEL_META_KEY]: level };
      else await client.setLoggingLevel(level);
    },
    /** Listens for changes to the lists and to these resources. */
    async watch(...uris) {
      if (modern) {
        await client.listen({ toolsListChanged: true, resourcesListChanged: true, resourceSubscriptions: uris });
        return;
      }
      await expect.poll(() => streaming).toBe(true);
      for (const uri of uris) await client.subscribeResource({ uri });
    },
  };
}
