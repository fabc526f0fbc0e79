// What some of the gateway's paths need around them.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { atEnd, folder, LOAD_CORE, launch, launchServer, lazy, MEASURED_CORE } from '../harness/processes.js';
import { belayNode, CLI, configFile, SCOPES, stdioUpstream } from '../harness/targets.js';
import { isCorrect, messageOf, numbered, read, reserve } from '../harness/workloads.js';

/** An issuer on loopback: the `auth` setting that trusts it, and tokens for 1,000 subjects. */
export const jwtCallers = lazy(async () => {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const header = { alg: 'RS256', kid: 'bench' };
  const keys = JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), ...header }] });
  const server = createServer((_, response) => response.end(keys)).listen(0, '127.0.0.1');
  atEnd(() => server.close());
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const audience = `${issuer}/mcp`;
  const sign = (_, index) =>
    new SignJWT({ iss: issuer, aud: audience, sub: `user-${index}`, scope: SCOPES.join(' ') })
      .setProtectedHeader(header)
      .setExpirationTime('2h')
      .sign(privateKey);
  const tokens = await Promise.all(Array.from({ length: 1000 }, sign));
  return { auth: { jwt: { issuer, audience, jwks: `${issuer}/jwks` } }, tokens };
});

/** A Redis that syncs every write before it answers. */
export async function redisStore() {
  const durable = ['--dir', folder(), '--save', '', '--appendonly', 'yes', '--appendfsync', 'always'];
  const command = (port) => ['redis-server', '--bind', '127.0.0.1', '--port', port, ...durable];
  return `redis://127.0.0.1:${(await launchServer(LOAD_CORE, command)).port}`;
}

const stdioGateway = lazy(() => {
  const file = configFile({ auth: undefined, servers: { upstream: stdioUpstream() } });
  const program = launch(MEASURED_CORE, [...belayNode('Belay, stdio'), CLI, 'serve', '--stdio', '-c', file]);
  return { ...program, answers: createInterface({ input: program.child.stdout }) };
});

/** A side that keeps 32 reads in flight on the stdin of `belay serve --stdio`. */
export const overStdio = {
  label: 'Belay, stdio',
  unit: 'calls/s',
  sample(seconds) {
    const { child, answers, whileAlive } = stdioGateway();
    const workload = read();
    const line = `${messageOf(workload)}\n`;
    const start = performance.now();
    const pending = new Set();
    const seen = { right: 0, wrong: 0 };
    function send() {
      const number = reserve(1);
      pending.add(number);
      // One write for all the requests of a turn, so that the driver is not what is measured.
      child.stdin.cork();
      child.stdin.write(numbered(line, number));
      process.nextTick(() => child.stdin.uncork());
    }
    const finished = new Promise((resolve) => {
      answers.removeAllListeners('line').on('line', (answer) => {
        const { id } = JSON.parse(answer);
        if (!pending.delete(id)) return;
        seen[isCorrect(workload, id, answer) ? 'right' : 'wrong']++;
        const elapsed = (performance.now() - start) / 1000;
        if (elapsed < seconds) send();
        else if (pending.size === 0) resolve({ value: seen.right / elapsed, ...seen });
      });
    });
    for (let count = 0; count < 32; count++) send();
    return whileAlive(finished);
  },
};
