import { expect, test } from 'vitest';
import { sha256 } from '../../dist/runtime/sha256.js';
import { embed } from '../support/belay.js';
import { ADMIN, ANA, admin, auth, bearer, gateway, loseWrite } from './support.js';

const DATA = ['about', 'overview', 'tools', 'audit', 'writes', 'request?requestId=x'].map(
  (name) => `/console/api/${name}`,
);

async function statuses(url, paths, token) {
  const responses = await Promise.all(paths.map((path) => fetch(new URL(path, url), token && bearer(token))));
  return [...new Set(responses.map((response) => response.status))];
}

test("with no auth, only the printed link's credential opens the console, and metrics are open", async () => {
  const [first, second] = await Promise.all([gateway(), gateway()]);
  const token = async ({ link }) => new URL(await link()).hash.replace('#token=', '');
  expect(await statuses(first.url, DATA, await token(first))).toEqual([200]);
  expect(await statuses(first.url, DATA, await token(second))).toEqual([401]);
  expect(await statuses(first.url, DATA)).toEqual([401]);
  expect(await statuses(first.url, ['/metrics', '/console'])).toEqual([200]);
});

test("with auth, a caller's token opens neither data nor metrics, and a reload revokes the credential", async () => {
  const { belay, url } = await embed({ auth, admin });
  const paths = [...DATA, '/metrics'];
  for (const token of [undefined, ANA, admin.sha256]) expect(await statuses(url, paths, token)).toEqual([401]);
  expect(await statuses(url, paths, ADMIN)).toEqual([200]);

  await belay.reload({
    store: 'memory',
    listen: { port: 0 },
    log: { level: 'silent' },
    auth,
    admin: { sha256: sha256('next') },
  });
  expect(await statuses(url, paths, ADMIN)).toEqual([401]);
  expect(await statuses(url, paths, 'next')).toEqual([200]);
});

test("an application's own authenticate closes the console until a credential is configured", async () => {
  const { url } = await embed({}, { authenticate: () => ({ subject: 'anyone' }) });
  expect(await statuses(url, [...DATA, '/metrics'], 'any')).toEqual([401]);
  expect(await (await fetch(new URL(DATA[0], url))).text()).toContain('belay token create --admin');
});

test('a write is resolved only by a well-formed POST with the credential from no foreign page, and only once', async () => {
  const { url, base } = await gateway({ admin });
  const { requestId, retry } = await loseWrite(url, 'key-1');
  const body = JSON.stringify({ id: requestId, effect: 'applied' });
  const { headers } = bearer(ADMIN);
  const send = async (init) =>
    (await fetch(`${base}/console/api/resolve`, { method: 'POST', headers, body, ...init })).status;

  expect(await send({ headers: { cookie: `belay-admin=${ADMIN}` } })).toBe(401);
  expect(await send({ headers: { ...headers, origin: 'https://example.com' } })).toBe(403);
  expect(await send({ method: 'GET', body: undefined })).toBe(405);
  for (const bad of ['', '{', 'null', body.replace('applied', 'maybe'), body.padEnd(5000)]) {
    expect(await send({ body: bad })).toBe(400);
  }
  expect((await retry()).envelope.code).toBe('OUTCOME_UNKNOWN');

  expect((await Promise.all([send(), send()])).sort()).toEqual([200, 400]);
  const { records } = await (await fetch(`${base}/console/api/audit?tool=writes.resolve`, { headers })).json();
  expect(records).toMatchObject([{ subject: 'console', kind: 'admin', effect: 'applied', target: requestId }]);
});

test('only the console’s own files are served, and bad queries are explained', async () => {
  const { url } = await embed({ admin });
  expect(
    await statuses(url, ['/console/..%2Fadmin.js', '/console/admin.js', '/console/api/constructor'], ADMIN),
  ).toEqual([404]);
  const bad = ['overview?minutes=7', 'overview?minutes=1e9', 'audit?since=soon', 'audit?effect=big', 'request'];
  expect(
    await statuses(
      url,
      bad.map((path) => `/console/api/${path}`),
      ADMIN,
    ),
  ).toEqual([400]);

  const page = await fetch(new URL('/console/', url));
  expect(new URL(page.url).pathname).toBe('/console');
  expect(page.headers.get('content-security-policy')).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
});
