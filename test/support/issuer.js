import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { onTestFinished } from 'vitest';

/** An issuer of JWTs on loopback, until the current test ends. `jwt` is its `auth.jwt` section. */
export async function startIssuer({ now = Date.now, audience = 'https://mcp.example.com/mcp' } = {}) {
  const server = createServer((_, response) => {
    issuer.fetches++;
    if (issuer.outage) return issuer.outage(response);
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ keys: issuer.keys.map((key) => key.jwk) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${server.address().port}`;
  let made = 0;
  const issuer = {
    jwt: { issuer: url, audience, jwks: `${url}/jwks` },
    /** The published keys. The last one signs. */
    keys: [],
    fetches: 0,
    /** While set, it answers in place of the keys. */
    outage: undefined,
    stop,
    async addKey(alg = 'ES256') {
      const { publicKey, privateKey } = await generateKeyPair(alg);
      const kid = `key-${++made}`;
      issuer.keys.push({ alg, kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } });
      return issuer.keys.at(-1);
    },
    sign(claims = {}, { alg, kid, privateKey } = issuer.keys.at(-1)) {
      const usual = { iss: url, aud: audience, sub: 'ana', scope: 'tools:read tools:write' };
      return new SignJWT({ ...usual, exp: Math.floor(now() / 1000) + 3600, ...claims })
        .setProtectedHeader({ alg, kid })
        .sign(privateKey);
    },
  };
  await issuer.addKey();
  return issuer;
}
