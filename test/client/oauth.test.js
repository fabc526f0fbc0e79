import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { ClientCredentialsProvider } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf, failureOf, scenarios } from './support.js';

const start = await scenarios();

/** An authorization server, and an MCP endpoint that takes only its latest token. `write` needs a scope of that name. */
async function guarded() {
  const inner = start();
  const state = { grants: [], valid: undefined, requests: inner.requests };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const challenge = (status, fields) => response.writeHead(status, { 'www-authenticate': `Bearer ${fields}` }).end();
    if (request.url === '/resource') return json({ resource: `${base}/mcp`, authorization_servers: [base] });
    if (request.url.startsWith('/.well-known/')) {
      const endpoints = { authorization_endpoint: `${base}/authorize`, token_endpoint: `${base}/token` };
      return json({ issuer: base, ...endpoints, response_types_supported: ['code'] });
    }
    if (request.url === '/token') {
      if (request.headers.authorization !== `Basic ${btoa('app:right')}`) return json({ error: 'invalid_client' }, 401);
      const scope = new URLSearchParams(body).get('scope') ?? undefined;
      state.valid = `token-${state.grants.push(scope)}`;
      return json({ access_token: state.valid, token_type: 'Bearer', scope });
    }
    const metadata = `resource_metadata="${base}/resource"`;
    if (request.headers.authorization !== `Bearer ${state.valid}`) return challenge(401, `scope="read", ${metadata}`);
    if (request.headers['mcp-name'] === 'write' && !state.grants.at(-1).includes('write')) {
      return challenge(403, `error="insufficient_scope", scope="write", ${metadata}`);
    }
    json(await (await fetch(inner.url, { method: 'POST', body })).json());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  const provider = (clientSecret) =>
    new ClientCredentialsProvider({ clientId: 'app', clientSecret, expectedIssuer: base });
  return Object.assign(state, { url: `${base}/mcp`, provider });
}

test('a provider gets a token, and ten calls that find it expired share one renewal', async () => {
  const server = await guarded();
  const client = clientOf(server.url, { authProvider: server.provider('right') });
  await client.call('read');
  server.valid = 'none';
  await Promise.all(Array.from({ length: 10 }, () => client.call('idempotent_hint')));
  expect(server.grants).toHaveLength(2);
  expect(server.requests('tools/call')).toHaveLength(11);
});

test('a missing scope is added to those that the token had, and the write runs once', async () => {
  const server = await guarded();
  await clientOf(server.url, { authProvider: server.provider('right') }).call('write');
  expect(server.grants).toEqual(['read', 'read write']);
  expect(server.requests('tools/call')).toHaveLength(1);
});

test('a refused grant is an AuthError, and a missing scope without a provider a ScopeError', async () => {
  const server = await guarded();
  const refused = await failureOf(clientOf(server.url, { authProvider: server.provider('wrong') }).call('write'));
  expect(refused).toMatchObject({ name: 'AuthError', effect: 'none', retryable: false });

  await clientOf(server.url, { authProvider: server.provider('right') }).connect();
  const lacking = await failureOf(clientOf(server.url, { token: server.valid }).call('write'));
  expect(lacking).toMatchObject({ name: 'ScopeError', scope: 'write', effect: 'none' });
});
