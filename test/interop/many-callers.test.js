import { expect, test } from 'vitest';
import { CLIENTS, officialClient, textOf } from './support/clients.js';
import { deskServer, gateway } from './support/upstreams.js';

const NAMES = Array.from({ length: 50 }, (_, index) => `caller-${index}`);
const tokenOf = (name) => `${name}-token`.padEnd(40, '0');
const tokens = NAMES.map((name) => ({ token: tokenOf(name), subject: name, scopes: ['tools:read', 'tools:write'] }));

/**
 * One caller's two writes, and all that it was sent. Clients of one kind count their request ids and progress tokens
 * from the same start, so those collide as the keys do.
 */
async function join(url, who, index) {
  const questions = [];
  const answer = ({ message }) => {
    questions.push(message);
    return { action: 'accept', content: { answer: who } };
  };
  const { call, wantLogs, heard } = await officialClient(CLIENTS[index % CLIENTS.length], url, {
    token: tokenOf(who),
    answers: { 'elicitation/create': answer },
  });
  await wantLogs('info');
  return async () => {
    const progress = [];
    const patient = { timeout: 240_000 };
    const onprogress = ({ message }) => progress.push(message);
    const narrated = await call('narrate', { who }, { key: 'first', onprogress, ...patient });
    const ordered = await call('order', { who }, { key: 'second', ...patient });
    return { who, narrated, ordered, progress, questions, logs: () => heard('message').map(({ data }) => data) };
  };
}

test.for([
  ['caller', 'stdio', 'legacy', 'bare-desk-server'],
  ['caller', 'http', 'legacy'],
  ['caller', 'http', 'both'],
  ['shared', 'stdio', 'legacy'],
  ['shared', 'stdio', 'both'],
  ['shared', 'http', 'legacy'],
  ['shared', 'http', 'both'],
])(
  '50 callers with the same ids and keys get only their own messages (isolation: %s, upstream: %s, eras: %s)',
  { timeout: 300_000 },
  async ([isolation, transport, eras, fixture]) => {
    const { server, rows } = await deskServer(transport, eras, fixture);
    // Fifty children that start at once on a small machine outlast the default limits.
    const url = await gateway(
      { ...server, isolation, startTimeout: '4min' },
      { auth: { tokens }, defaults: { timeout: '4min' } },
    );
    const callers = await Promise.all(NAMES.map((name, index) => join(url, name, index)));
    const visits = await Promise.all(callers.map((visit) => visit()));

    // On stdio, nothing in a log or in a 2025 question says which call it belongs to.
    const logsAreTraceable = isolation === 'caller' || transport === 'http';
    const questionsAreTraceable = logsAreTraceable || eras === 'both';
    const written = [];
    for (const { who, narrated, ordered, progress, questions, logs } of visits) {
      const foreign = [...progress, ...logs(), ...questions].filter((words) => words.split(' ')[0] !== who);
      expect(foreign, who).toEqual([]);
      expect(textOf(narrated)).toBe(who);
      written.push(who);
      if (logsAreTraceable) await expect.poll(logs).toEqual([who, who, who]);
      if (questionsAreTraceable || !ordered.isError) {
        expect(textOf(ordered)).toBe(`${who}, ${who}, ${who}`);
        expect(questions).toEqual([`${who} size`, `${who} colour`]);
        written.push(textOf(ordered));
      }
    }
    // A client drops the reports that arrive in one read with its result, so not every caller need see one.
    expect(visits.flatMap(({ progress }) => progress)).not.toEqual([]);
    expect(rows().sort()).toEqual(written.sort());
  },
);
