import { fetchLibrary, gateway, httpUpstream, library, mcpProxy, peer, stdioUpstream } from '../harness/targets.js';
import {
  keyedWrite,
  keylessWrite,
  largeArgument,
  largeResult,
  listing,
  read,
  readWith,
  refused,
  replay,
  rowsArgument,
} from '../harness/workloads.js';
import { throughput } from '../harness/wrk.js';
import { toolNames } from '../servers/tools.js';
import { clientRows, generateRows, startUpRow } from './programs.js';
import { jwtCallers, overStdio, redisStore } from './setups.js';

const plain = gateway('Belay gateway');
const plainRead = throughput(plain, read(), { label: "Belay's plain read" });
const plainWrite = throughput(plain, keyedWrite(), { label: "Belay's keyed write" });
const besideRead = (name, target, workload) => ({ name, ours: throughput(target, workload), theirs: plainRead });
const besideWrite = (name, target, workload) => ({ name, ours: throughput(target, workload), theirs: plainWrite });

function beforeHttp(era) {
  const upstream = httpUpstream(era);
  return gateway(`Belay, ${era} HTTP upstream`, async () => ({ upstream: { url: (await upstream()).url } }));
}

const http2026 = beforeHttp('2026');
const jwt = gateway('Belay, JWT', async () => ({
  auth: (await jwtCallers()).auth,
  upstream: { ...stdioUpstream(), isolation: 'shared' },
}));
const redis = gateway('Belay, Redis', async () => ({ store: await redisStore() }));

const routes = [
  besideRead('HTTP upstream, 2025, read', beforeHttp('2025'), read({ era: 2025 })),
  besideRead('HTTP upstream, 2026, read', http2026, read()),
  besideWrite('HTTP upstream, 2026, keyed write', http2026, keyedWrite()),
  { name: '`--stdio`, read', ours: overStdio, theirs: plainRead },
  besideRead('1,000 JWT callers, read', jwt, async () => read({ token: '@V@', variants: (await jwtCallers()).tokens })),
  besideRead('Redis, read', redis, read()),
  besideWrite('Redis, keyed write', redis, keyedWrite()),
  besideWrite('Write without a key', plain, keylessWrite()),
  besideRead('Replay', plain, replay()),
];

const invalid = readWith({ text: 7 });
const limited = gateway('Belay, limited', () => ({ defaults: { rateLimit: '1/h' } }));
// A dialect changes only how failures are written, so a refusal is what there is to time.
const inDialect = (dialect, code, status) =>
  besideRead(
    `Refusal: invalid input, \`${dialect}\` dialect`,
    gateway(`Belay, ${dialect}`, () => ({ dialect })),
    refused(invalid, code, status),
  );

const refusals = [
  besideRead('Refusal: unknown token', plain, refused(read({ token: 'unknown' }), 'AUTH_REQUIRED', 401)),
  besideRead('Refusal: rate limit', limited, refused(read(), 'RATE_LIMITED')),
  besideRead('Refusal: invalid input', plain, refused(invalid, 'INVALID_INPUT')),
  inDialect('autociso', 'INVALID_ARGUMENTS', 200),
  inDialect('aeris', 'INVALID_INPUT', 422),
  inDialect('revspire', 'INVALID_ARGUMENTS', 400),
];

const proxy = mcpProxy();
const besidePeer = (name, workload, [ours, theirs] = [plain, proxy]) => ({
  name,
  ours: throughput(ours, workload),
  theirs: throughput(theirs, workload),
});
const manyTools = [gateway('Belay, 1,000 tools', () => ({ upstream: stdioUpstream(1000) })), mcpProxy(1000)];

const payloads = [
  ...Object.entries({ '1 KB': 1e3, '100 KB': 1e5, '5 MB': 5e6 }).flatMap(([size, bytes]) => [
    besidePeer(`Argument of ${size}`, () => largeArgument(bytes)),
    besidePeer(`Result of ${size}`, () => largeResult(bytes)),
  ]),
  besidePeer('Argument of 10,000 records (1 MB)', () => rowsArgument(10_000)),
  besidePeer('List of 1,000 tools', { ...listing(toolNames(1000).at(-1)), connections: 4 }, manyTools),
];

const tmcp = peer('tmcp', 'tmcp');
const libraryRows = [
  besidePeer("Library behind Hono's adapter, read", read(), [fetchLibrary, tmcp]),
  besidePeer('Library, argument of 100 KB', () => largeArgument(1e5), [library, tmcp]),
  besidePeer('Library, result of 100 KB', () => largeResult(1e5), [library, tmcp]),
];

export const plan = { warm: 4, rewarm: 1, rounds: 3, seconds: 1 };
export const groups = [
  [...routes, ...refusals],
  { rows: payloads, plan: { warm: 10, seconds: 2 } },
  { rows: libraryRows, plan: { warm: 6 } },
  clientRows,
  [...generateRows, startUpRow],
];
