let nextId = 1;

/** The headers and body of one raw request. `era` is `modern` (the default) or `legacy`, which needs no session. */
export function request(
  method,
  params = {},
  { era = 'modern', token, headers, id = nextId++, capabilities = {} } = {},
) {
  const modern = era === 'modern';
  const name = params.name ?? params.uri;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params._meta,
  };
  return {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': modern ? '2026-07-28' : '2025-11-25',
      ...(modern && { 'mcp-method': method }),
      ...(modern && name && { 'mcp-name': name }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id, method, params: modern ? { ...params, _meta } : params }),
  };
}

/** Reads a JSON or SSE response. `envelope` is the `belay` dialect's, wherever it rides. */
export async function read(response) {
  const text = await response.text();
  const streamed = response.headers.get('content-type')?.includes('event-stream');
  const messages = (streamed ? [...text.matchAll(/^data: (.+)$/gm)].map((match) => match[1]) : [text])
    .filter(Boolean)
    .map((json) => JSON.parse(json));
  const body = messages.at(-1);
  const data = body?.error?.data;
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    text,
    messages,
    body,
    result: body?.result,
    envelope: body?.result?._meta?.['belay/error'] ?? data?.['belay/error'] ?? (data?.requestId ? data : undefined),
    replayed: (body?.result?._meta ?? data)?.['belay/replayed'] === true,
  };
}

export const rpc = async (url, method, params, options = {}) =>
  read(await fetch(url, { ...request(method, params, options), signal: options.signal }));

/** One `tools/call`. `key` goes in `_meta`. */
export const call = (url, name, args = {}, { key, meta, ...options } = {}) =>
  rpc(url, 'tools/call', { name, arguments: args, _meta: { ...meta, 'belay/idempotency-key': key } }, options);
