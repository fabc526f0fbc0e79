import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { caughtUp, finished, open, peek, record, run, sqliteConfig, steppedClock, write } from '../support/stores.js';

const keys = (prefix, length) => Array.from({ length }, (_, n) => `${prefix}${n}`);

function execute(path, sql) {
  const db = new DatabaseSync(path);
  db.exec(sql);
  return db;
}

test('the file and its log are private, in a folder that is made for them', async () => {
  const config = sqliteConfig(join(scratch(), 'new folder', 'é.db'));
  await run(await open(config), write('k'));
  for (const suffix of ['', '-wal', '-shm']) expect(statSync(config.path + suffix).mode & 0o777).toBe(0o600);
});

test('keys are found by another process, before and after they are indexed', async () => {
  const config = sqliteConfig();
  const [store, other] = [await open(config), await open(config)];
  for (const prefix of 'abcdefg') {
    await Promise.all(keys(prefix, 5000).map((key) => run(store, write(key), finished(key))));
    expect(await peek(other, write(`${prefix}7`))).toEqual(finished(`${prefix}7`));
  }
  await store.close();
  const sample = [...'abcdefg'].flatMap((prefix) => keys(prefix, 100));
  for (const reader of [other, await open(config)]) {
    expect(await Promise.all(sample.map((key) => peek(reader, write(key))))).toEqual(
      sample.map((key) => finished(key)),
    );
  }
});

test('a locked file refuses writes, keeps results and audit records, and recovers', async () => {
  const config = sqliteConfig();
  const store = await open(config);
  const running = await run(store, write('running'));
  const holder = execute(config.path, 'BEGIN IMMEDIATE');
  await expect(peek(store, write('refused'))).rejects.toThrow(/belay\.db is locked by another process/);
  expect(store.fault).toMatch(/locked/);
  await store.writes.settle(running, finished('kept'));
  store.audit.append(record({ outcome: 'OK', tool: 'meanwhile' }));

  holder.exec('ROLLBACK');
  await expect.poll(() => store.fault).toBeUndefined();
  expect(await peek(store, write('running'))).toEqual(finished('kept'));
  expect(await peek(store, write('refused'))).toEqual({ state: 'won' });
  expect((await store.audit.read({ tool: 'meanwhile' }, { order: 'newest', limit: 9 })).records).toHaveLength(1);
});

describe('a file that cannot be trusted', () => {
  test.each([
    ['text', (path) => writeFileSync(path, 'x'.repeat(5000)), /is damaged or is not a SQLite file/],
    ["another program's tables", (path) => execute(path, 'CREATE TABLE t (a)'), /another program's database/],
  ])('is refused and left alone when it holds %s', async (_, make, message) => {
    const config = sqliteConfig();
    make(config.path);
    const before = readFileSync(config.path);
    await expect(open(config)).rejects.toThrow(message);
    expect(readFileSync(config.path).equals(before)).toBe(true);
  });

  test('is refused when a newer Belay wrote it', async () => {
    const config = sqliteConfig();
    await (await open(config)).close();
    execute(config.path, 'PRAGMA user_version = 2');
    await expect(open(config)).rejects.toThrow(/in format 2: upgrade Belay/);
  });

  const PAGE = 4096;
  test.each([
    ['zeroed', (bytes, at) => Buffer.from(bytes).fill(0, at, at + PAGE)],
    ['overwritten', (bytes, at) => Buffer.from(bytes).fill('\xff\x07junk', at, at + PAGE, 'latin1')],
    ['cut off', (bytes, at) => bytes.subarray(0, at + 200)],
  ])('never frees a key or gives a wrong answer, whichever page is %s', async (_, damage) => {
    const config = sqliteConfig();
    const store = await open(config);
    const answer = (key) => key.repeat(50);
    const settlements = [(key) => finished(answer(key)), () => ({ state: 'unknown' }), () => undefined];
    const all = keys('key', 192);
    await Promise.all(all.map((key, n) => run(store, write(key), settlements[n % 3](key))));
    await store.close();
    execute(config.path, 'PRAGMA wal_checkpoint(TRUNCATE)');
    const bytes = readFileSync(config.path);

    let refusals = 0;
    for (let at = 0; at < bytes.length; at += PAGE) {
      const copy = sqliteConfig();
      writeFileSync(copy.path, damage(bytes, at));
      try {
        const damaged = await open(copy);
        const claims = await Promise.all(all.map((key) => peek(damaged, write(key)))).finally(() => damaged.close());
        for (const [n, claim] of claims.entries()) {
          expect(claim.state, `page at ${at}`).not.toBe('won');
          if (claim.answer !== undefined) expect(claim.answer, `page at ${at}`).toBe(answer(all[n]));
        }
      } catch (error) {
        expect(error.message).toMatch(/^The store .*(is damaged|file cut short)/);
        refusals++;
      }
    }
    expect(refusals).toBeGreaterThan(10);
  });
});

test('a burst of audit records shares commits, so none is dropped', async () => {
  const logs = [];
  const store = await open(sqliteConfig(), { logs });
  for (let burst = 0; burst < 20; burst++) {
    for (let n = 0; n < 20_000; n++) store.audit.append(record({ kind: 'read', outcome: 'OK' }));
    await caughtUp(store);
  }
  await store.close();
  expect(logs).toEqual([]);
});

test('under steady load the file stops growing', async () => {
  const clock = steppedClock();
  const config = { ...sqliteConfig(), auditRetentionMs: 3_600_000 };
  const store = await open(config, { clock });
  const db = new DatabaseSync(config.path, { returnArrays: true });
  const pages = [];
  // Each hour fills the key index's buffer once.
  for (let hour = 0; hour < 6; hour++) {
    for (let part = 0; part < 8; part++) {
      const writes = keys(`${hour} ${part} `, 4096).map(async (key, n) => {
        const attempt = write(key, { at: clock.now(), keepMs: 3_600_000 });
        await run(store, attempt, n % 100 === 0 ? { state: 'unknown' } : finished(key));
        store.audit.append({ ...attempt.audit, outcome: 'OK' });
      });
      await Promise.all(writes);
      clock.time.now += 450_000;
      clock.tick();
    }
    await caughtUp(store);
    pages.push(db.prepare('PRAGMA page_count').get()[0]);
  }
  expect(pages[5] / pages[3], String(pages)).toBeLessThan(1.02);
  expect(db.prepare('SELECT count(*) FROM keys').get()[0]).toBeLessThan(3 * 32_768);
});
