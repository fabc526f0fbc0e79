// A workload is one request and what its answer must hold. `@N@` becomes a number that is new for each request, and
// `@V@` each of `variants` in turn.
import { prose } from '../servers/tools.js';
import { TOKEN } from './targets.js';

export const VERSIONS = { 2025: '2025-11-25', 2026: '2026-07-28' };

const KEY = 'belay/idempotency-key';
const FAILED = '"isError":true';
const clientInfo = { name: 'bench', version: '1.0.0' };
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': VERSIONS[2026],
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
};

const call = (name, args, _meta) => ({
  era: 2026,
  method: 'tools/call',
  params: { name, arguments: { text: 'call @N@', ...args }, _meta },
  token: TOKEN,
  status: 200,
  holds: 'echo:call @N@;',
  lacks: [FAILED, 'belay/replayed'],
});

export const read = (changes) => ({ ...call('echo'), ...changes });
export const readWith = (args, changes) => ({ ...call('echo', args), ...changes });
export const readOf = (tools) => ({ ...call('@V@'), variants: tools });
export const keyedWrite = () => call('save', {}, { [KEY]: 'key-@N@' });
export const keylessWrite = () => call('save');

/** Its first answer is the write itself, which is not counted. */
export const replay = () => ({
  ...call('save', { text: 'the same' }, { [KEY]: 'the-same' }),
  holds: '"belay/replayed":true',
  lacks: [FAILED],
});

export const refused = (workload, holds, status = 200) => ({ ...workload, status, holds, lacks: ['echo:'] });

export const listing = (lastTool) => ({ ...read(), method: 'tools/list', params: {}, holds: `"${lastTool}"` });

// Many connections with large messages would measure a queue.
const connectionsFor = (bytes) => (bytes > 10_000 ? 4 : 32);

export const largeArgument = (bytes) => readWith({ padding: prose(bytes) }, { connections: connectionsFor(bytes) });
export const largeResult = (bytes) => readWith({ bytes }, { minBytes: bytes, connections: connectionsFor(bytes) });

/** About 100 bytes a row, all of which are validated. */
export const rowsArgument = (count) =>
  readWith(
    { rows: Array.from({ length: count }, (_, id) => ({ id, price: id / 8, note: prose(60) })) },
    { connections: 4 },
  );

/** The workload's JSON-RPC message, as text. */
export function messageOf({ era, method, params }) {
  const _meta = era === 2026 ? { ...ENVELOPE, ...params._meta } : params._meta;
  return `{"jsonrpc":"2.0","id":@N@,${JSON.stringify({ method, params: { ...params, _meta } }).slice(1)}`;
}

/** The workload's HTTP request. For a 2025 one, it first opens a session. */
export async function requestOf(url, workload) {
  const { era, method, params, token } = workload;
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    authorization: `Bearer ${token}`,
    'mcp-protocol-version': VERSIONS[era],
    ...(era === 2026 && { 'mcp-method': method, ...(params.name && { 'mcp-name': params.name }) }),
  };
  async function send(message) {
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${message.method} got HTTP ${response.status}: ${text}`);
    return response.headers.get('mcp-session-id');
  }
  if (era === 2025) {
    const hello = { protocolVersion: VERSIONS[era], capabilities: {}, clientInfo };
    const session = await send({ id: 0, method: 'initialize', params: hello });
    if (session) headers['mcp-session-id'] = session;
    await send({ method: 'notifications/initialized' });
  }
  return { headers, body: messageOf(workload) };
}

let next = 1;

/** The first of `count` numbers that no other request of this run has. */
export function reserve(count) {
  next += count;
  return next - count;
}

export const numbered = (template, number) => template.replaceAll('@N@', number);

export const isCorrect = ({ holds, lacks }, number, answer) =>
  answer.includes(numbered(holds, number)) && !lacks.some((words) => answer.includes(words));
