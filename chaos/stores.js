import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { CODES, codeOf } from '../dist/stores/sqlite/file.js';
import { startRedis, startRelay } from '../test/support/redis.js';

/** Each starts a store, and gives its `url` and the two ways in which it fails. */
export const STORES = {
  async redis() {
    const redis = await startRedis();
    const relay = await startRelay(redis.port);
    return {
      url: relay.url,
      async kill() {
        await redis.kill();
        await redis.start();
      },
      async cutOff(ms) {
        relay.mute();
        await sleep(ms);
        relay.restore();
      },
      stop: () => Promise.all([relay.stop(), redis.stop()]),
    };
  },

  async sqlite(folder, gateways) {
    const path = join(folder, 'belay.db');
    return {
      url: `sqlite:${path}`,
      /** The store has no process of its own, so this kills every process that writes to its file. */
      killsGateways: true,
      async kill() {
        await Promise.all(gateways.map((gateway) => gateway.kill()));
        await Promise.all(gateways.map((gateway) => gateway.start()));
      },
      async cutOff(ms) {
        const db = new DatabaseSync(path, { timeout: 0 });
        while (!lock(db)) await sleep(1);
        await sleep(ms);
        db.exec('ROLLBACK');
        db.close();
      },
      async stop() {},
    };
  },
};

function lock(db) {
  try {
    db.exec('BEGIN IMMEDIATE');
    return true;
  } catch (error) {
    if (codeOf(error) === CODES.busy) return false;
    throw error;
  }
}
