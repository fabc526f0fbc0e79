import type { Logger } from '../../runtime/logger.js';
import type { RedisConfig } from './connection.js';
import type { Link } from './link.js';

/** The settings under which Redis keeps every write that it has answered. */
const SAFE = {
  'maxmemory-policy': 'noeviction',
  appendonly: 'yes',
  appendfsync: 'always',
  'no-appendfsync-on-rewrite': 'no',
};

/** Throws if the server may lose keys and the operator has not accepted that. Returns whether it is known to keep them. */
export async function checkSafety(link: Link, config: RedisConfig, logger: Logger): Promise<boolean> {
  const info = String(await link.ask('INFO'));
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  // Managed services hide CONFIG.
  const setting = (name: string) =>
    link.ask('CONFIG', 'GET', name).then(
      (reply) => (reply as string[])[1],
      () => undefined,
    );
  if (field('role') === 'slave') throw new Error('it is a replica: give the address of its primary');
  if (Number.parseFloat(field('redis_version') ?? '') < 6.2) throw new Error('Belay needs Redis 6.2 or later');

  const found: Record<string, string | undefined> = {
    'maxmemory-policy': field('maxmemory_policy') ?? 'hidden',
    appendonly: field('aof_enabled') === '1' ? 'yes' : 'no',
    appendfsync: await setting('appendfsync'),
    'no-appendfsync-on-rewrite': await setting('no-appendfsync-on-rewrite'),
  };
  const unsafe = Object.entries(SAFE).filter(([name, safe]) => (found[name] ?? safe) !== safe);
  const fixes = unsafe.map(([name, safe]) => `"${name} ${safe}" (it is ${found[name]})`).join(', ');
  if (fixes && !config.acceptVolatile) {
    throw new Error(
      `it may evict or forget keys, and a retried write would then run twice. Set ${fixes} in Redis, ` +
        "or accept the risk with `acceptVolatile: true` under `store` in Belay's config",
    );
  }
  if (!fixes && !found.appendfsync) {
    logger.warn({}, 'Redis hides whether appendfsync is always, so Belay does not advertise its keys as durable');
  }
  if (Number(field('connected_slaves')) > 0 && config.replicas === 0) {
    logger.warn({}, 'A Redis failover may lose the newest keys. Set `replicas` under `store` to wait for replicas');
  }
  return !fixes && found.appendfsync !== undefined;
}
