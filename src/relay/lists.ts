import type { Call } from '../guards/call.js';
import { CANCELLED } from '../guards/interrupted.js';
import type { Outcome } from '../guards/outcome.js';
import { asObject, isObject, type JsonObject } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import { branch, notOffered, protocolError, type Relayed } from './upstreams.js';

/** How long a merged page waits for the other servers, once one has answered. */
const STRAGGLER_MS = 5000;

export interface Listing {
  /** The result's member that holds the items. */
  readonly member: string;
  /** Sees each item, and gives it as the caller should see it. */
  present(item: JsonObject, server: Relayed): JsonObject;
}

/** One page of every server's list. With several, the cursor holds that of each server which has more. */
export async function mergedPage(
  servers: readonly Relayed[],
  call: Call,
  listing: Listing,
  clock: Clock,
): Promise<Outcome> {
  const { member, present } = listing;
  const itemsOf = (result: JsonObject, server: Relayed) =>
    Array.isArray(result[member]) ? result[member].filter(isObject).map((item) => present(item, server)) : [];

  const [only] = servers;
  if (!only) return notOffered(call.method);
  if (servers.length === 1) {
    const outcome = await only.backend.run(call);
    return outcome.type === 'result'
      ? { ...outcome, result: { ...outcome.result, [member]: itemsOf(outcome.result, only) } }
      : outcome;
  }

  const cursors = call.params.cursor == null ? undefined : readCursor(call.params.cursor);
  if (cursors === null) return protocolError(RPC.invalidParams, 'The cursor is not one that this server gave.');
  const asked = servers
    .filter((server) => !cursors || Object.hasOwn(cursors, nameOf(server)))
    .map((server) => ({ server, call: branch(call, { ...call.params, cursor: cursors?.[nameOf(server)] }) }));

  let stopWaiting: (() => void) | undefined;
  const pages = await Promise.all(
    asked.map(async ({ server, call }) => {
      const outcome = await server.backend.run(call);
      if (outcome.type !== 'result') return { server, outcome };
      stopWaiting ??= clock.after(STRAGGLER_MS, () => {
        for (const other of asked) other.call.abort.fire(CANCELLED);
      });
      return { server, outcome, result: outcome.result };
    }),
  );
  stopWaiting?.();
  if (pages[0] && !pages.some(({ result }) => result)) return pages[0].outcome;

  const more = pages.flatMap(({ server, result }) => (result?.nextCursor ? [[nameOf(server), result.nextCursor]] : []));
  return {
    type: 'result',
    bytes: pages.reduce((sum, { outcome }) => sum + (outcome.bytes ?? 0), 0),
    result: {
      [member]: pages.flatMap(({ server, result }) => (result ? itemsOf(result, server) : [])),
      nextCursor:
        more.length === 0 ? undefined : Buffer.from(JSON.stringify(Object.fromEntries(more))).toString('base64url'),
    },
  };
}

const nameOf = ({ backend }: Relayed) => backend.config.name;

function readCursor(cursor: unknown): JsonObject | null {
  try {
    return asObject(JSON.parse(Buffer.from(`${cursor}`, 'base64url').toString())) ?? null;
  } catch {
    return null;
  }
}
