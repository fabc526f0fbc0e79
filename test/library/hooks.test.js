import { expect, test } from 'vitest';
import { BelayError, defineTool, refuse } from '../../dist/index.js';
import { embed } from '../support/belay.js';
import { call } from '../support/wire.js';

async function serveWith(options, config) {
  const rows = [];
  const save = defineTool({ name: 'save', run: (_args, { caller }) => `${rows.push(caller.subject)}` });
  const { url, belay } = await embed(config, { tools: [save], ...options });
  const code = async (args, options) => (await call(url, 'save', args, options)).envelope?.code;
  return { url, belay, rows, code };
}

test('`guards` run in order, for replays too, and one that throws runs no tool', async () => {
  let closed = false;
  const order = [];
  const guards = [
    (call, next) => order.push('first') && next(call),
    (call, next) => {
      order.push('second');
      if (call.args.crash) throw new Error('A bug');
      return closed ? refuse('NOT_PERMITTED', 'The books are closed.') : next(call);
    },
  ];
  const { url, rows, code } = await serveWith({ guards });
  expect(await code({}, { key: 'k' })).toBeUndefined();
  expect(order).toEqual(['first', 'second']);
  closed = true;
  expect(await code({}, { key: 'k' })).toBe('NOT_PERMITTED');
  expect((await call(url, 'save', { crash: true })).envelope).toMatchObject({ code: 'INTERNAL', effect: 'none' });
  expect(rows).toHaveLength(1);
});

test('`authenticate` and `organisation` are asked on every call', async () => {
  const users = new Map([['t1', { subject: 'ana', org: 'acme', scopes: ['tools:write'] }]]);
  const acme = { plan: 'free' };
  const authenticate = async (token) => {
    if (token === 'old') throw new BelayError('AUTH_EXPIRED');
    return users.get(token);
  };
  const config = { plans: { free: [], pro: ['saving'] }, tools: { save: { feature: 'saving' } } };
  const { rows, code } = await serveWith({ authenticate, organisation: async () => acme }, config);
  const as = (token) => code({}, { token });
  expect([await as(undefined), await as('other'), await as('old')]).toEqual([
    'AUTH_REQUIRED',
    'AUTH_REQUIRED',
    'AUTH_EXPIRED',
  ]);
  expect(await as('t1')).toBe('ENTITLEMENT_LOCKED');
  acme.plan = 'pro';
  expect(await as('t1')).toBeUndefined();
  acme.suspended = true;
  expect(await as('t1')).toBe('ORG_SUSPENDED');
  users.clear();
  expect(await as('t1')).toBe('AUTH_REQUIRED');
  expect(rows).toEqual(['ana']);
});

test('`reload` applies a new config, and rejects a bad one', async () => {
  const { belay, code } = await serveWith({});
  await expect(belay.reload({ tols: {} })).rejects.toThrow('tools');
  expect(await code()).toBeUndefined();
  await belay.reload({ store: 'memory', tools: { save: { idempotency: 'required' } } });
  expect(await code()).toBe('IDEMPOTENCY_REQUIRED');
});
