import type { Effect } from '../../errors/codes.js';
import { type AuditChunk, decodeRows, encodeRows } from '../audit-chunk.js';
import type { AuditSteps, Earlier, WriteSteps } from '../driver.js';
import type { AuditRecord, Write } from '../store.js';
import type { Link } from './link.js';

type Held = ['held', id: string, fingerprint: string, state: Earlier['state'], effect: Effect, answer: string | null];

const toEarlier = ([, id, fingerprint, state, effect, answer]: Held): Earlier => ({
  id,
  fingerprint,
  state,
  effect,
  answer: answer ?? undefined,
});
const claimOf = (write: Write) => [write.id, write.audit.requestId] as const;
const entryOf = (write: Write) => [...claimOf(write), write.fingerprint, write.protection, write.keepMs] as const;

export const chunkValues = (chunk: AuditChunk) => [chunk.rows, chunk.terms, chunk.count, chunk.firstAt, chunk.lastAt];

/** Passes values to `write-steps.lua.ts` and back. */
export function writeSteps(link: Link, maxStoredBytes: number): WriteSteps {
  return {
    async claim(write, twins) {
      const reply = await link.run<['won'] | Held | ['twins', ...string[]]>(
        'claim',
        ...entryOf(write),
        write.callerId,
        Number(write.rerunUnknown),
        write.audit.at,
        encodeRows([write.audit]),
        twins ? JSON.stringify(twins) : '',
      );
      if (reply[0] === 'won') return { result: 'won' };
      return reply[0] === 'held'
        ? { result: 'held', earlier: toEarlier(reply) }
        : { result: 'twins', ids: reply.slice(1) };
    },
    async look(id) {
      const reply = await link.run<Held | null>('look', id);
      return reply ? toEarlier(reply) : undefined;
    },
    settle: (write, settlement) =>
      settlement.state === 'finished'
        ? link.run('finished', ...entryOf(write), settlement.effect, settlement.answer, maxStoredBytes)
        : link.run(settlement.state, ...claimOf(write)),
    mark: (write) => link.run('mark', ...claimOf(write)),
    withdraw: (write) => link.run('withdraw', ...claimOf(write)),
    async renew(writes) {
      await Promise.all(writes.map((write) => link.run('renew', ...claimOf(write))));
    },
    async unknown(limit) {
      const found = await link.runAlone<[string, string, number, string][]>('listUnknown', limit);
      return found.map(([id, protection, expiresAt, row]) => ({
        id,
        keyed: protection === 'key',
        expiresAt,
        audit: decodeRows(row)[0] as AuditRecord,
      }));
    },
    resolve: async (id, effect) => (await link.run<1 | null>('resolve', id, effect)) === 1,
  };
}

/** Passes values to `audit-steps.lua.ts` and back. */
export function auditSteps(link: Link): AuditSteps {
  return {
    append: (chunk, number) => link.run('append', number, ...chunkValues(chunk), ...chunk.ended),
    async find({ from, order, since, until, terms }) {
      const step = order === 'oldest' ? 1 : -1;
      for (let seq = from; ;) {
        const reply = await link.runAlone<[number, string?] | null>('find', seq, step, since, until, ...terms);
        if (!reply) return undefined;
        seq = reply[0];
        if (reply[1]) return { seq, rows: reply[1] };
      }
    },
    started: async () => (await link.runAlone<string[]>('started')).flatMap(decodeRows),
  };
}
