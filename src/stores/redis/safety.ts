import { Cluster } from 'ioredis';
import type { Logger } from '../../runtime/logger.js';
import { type Client, type RedisConfig, within } from './connection.js';
import type { Link } from './link.js';

/** The settings under which Redis keeps every write that it has answered. */
const SAFE = {
  'maxmemory-policy': 'noeviction',
  appendonly: 'yes',
  appendfsync: 'always',
  'no-appendfsync-on-rewrite': 'no',
};

const ANSWER_MS = 1500;

type Ask = (command: string, ...values: string[]) => Promise<unknown>;

async function survey(ask: Ask) {
  const info = String(await ask('INFO'));
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  // Managed services hide CONFIG.
  const setting = (name: string) =>
    ask('CONFIG', 'GET', name).then(
      (reply) => (reply as string[])[1],
      () => undefined,
    );
  const settings: Record<string, string | undefined> = {
    'maxmemory-policy': field('maxmemory_policy') ?? 'hidden',
    appendonly: field('aof_enabled') === '1' ? 'yes' : 'no',
    appendfsync: await setting('appendfsync'),
    'no-appendfsync-on-rewrite': await setting('no-appendfsync-on-rewrite'),
  };
  return { field, settings };
}

/** A failover or a resharding may move the keys to any node. One that is down must not keep Belay from starting. */
async function surveyCluster(client: Client) {
  const nodes = client instanceof Cluster ? client.nodes('all') : [];
  const surveys = await Promise.allSettled(
    nodes.map((node) => survey((command, ...values) => within(ANSWER_MS, node.call(command, values)))),
  );
  return surveys.flatMap((each) => (each.status === 'fulfilled' ? [each.value.settings] : []));
}

/** Throws if the server may lose keys and the operator has not accepted that. Returns whether it is known to keep them. */
export async function checkSafety(client: Client, link: Link, config: RedisConfig, logger: Logger): Promise<boolean> {
  const { field, settings } = await survey((...command) => link.ask(...command));
  if (field('role') === 'slave') throw new Error('it is a replica: give the address of its primary');
  if (Number.parseFloat(field('redis_version') ?? '') < 6.2) throw new Error('Belay needs Redis 6.2 or later');

  const nodes = [settings, ...(await surveyCluster(client))];
  const fixes = Object.entries(SAFE)
    .flatMap(([name, safe]) => {
      const unsafe = nodes.find((node) => (node[name] ?? safe) !== safe);
      return unsafe ? `"${name} ${safe}" (it is ${unsafe[name]})` : [];
    })
    .join(', ');
  if (fixes && !config.acceptVolatile) {
    const where = client instanceof Cluster ? 'on every node' : 'in Redis';
    throw new Error(
      `it may evict or forget keys, and a retried write would then run twice. Set ${fixes} ${where}, ` +
        "or accept the risk with `acceptVolatile: true` under `store` in Belay's config",
    );
  }
  if (!fixes && !settings.appendfsync) {
    logger.warn({}, 'Redis hides whether appendfsync is always, so Belay does not advertise its keys as durable');
  }
  if (Number(field('connected_slaves')) > 0 && config.replicas === 0) {
    logger.warn({}, 'A Redis failover may lose the newest keys. Set `replicas` under `store` to wait for replicas');
  }
  return !fixes && settings.appendfsync !== undefined;
}
