import { isUtf8 } from 'node:buffer';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';

const FORMAT = 1;
/** "Bely". */
const APPLICATION_ID = 0x42656c79;

const SCHEMA = `
  -- Running writes that can leave no mark, many to a row.
  CREATE TABLE running (row INTEGER PRIMARY KEY, entries TEXT NOT NULL);

  -- Other writes that may still change: unknown, or without a key.
  CREATE TABLE open_writes (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, caller TEXT, marked_from INTEGER,
    fingerprint TEXT, instance TEXT, spent_by TEXT, entry TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX marks ON open_writes (caller, marked_from, fingerprint, instance) WHERE caller IS NOT NULL;
  CREATE INDEX spent ON open_writes (spent_by) WHERE spent_by IS NOT NULL;

  -- Finished writes, many to a row, and the row of each key.
  CREATE TABLE outcomes (seq INTEGER PRIMARY KEY, expires_at INTEGER NOT NULL, entries TEXT NOT NULL);
  CREATE INDEX outcome_expiry ON outcomes (expires_at);
  CREATE TABLE answers (seq INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, texts TEXT NOT NULL);
  CREATE TABLE keys (hash INTEGER, seq INTEGER, PRIMARY KEY (hash, seq)) WITHOUT ROWID;
  CREATE TABLE totals (last_seq INTEGER, indexed_seq INTEGER, swept_hash INTEGER, answer_bytes INTEGER, tended_at INTEGER);
  INSERT INTO totals VALUES (0, 0, 0, 0, 0);

  CREATE TABLE audit (seq INTEGER PRIMARY KEY AUTOINCREMENT, first_at INTEGER, last_at INTEGER, count INTEGER, terms TEXT);
  CREATE TABLE audit_rows (seq INTEGER PRIMARY KEY, rows TEXT NOT NULL);
  CREATE TABLE started (instance TEXT NOT NULL, seen_at INTEGER NOT NULL, rows TEXT NOT NULL);

  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT};`;

const ADVICE: Record<string, string> = {
  BUSY: 'is locked by another process',
  FULL: 'cannot grow: the disk is full',
  IOERR: 'cannot be read or written: the disk may be full or failing, or the file cut short',
  CORRUPT: 'is damaged. Restore it, or move it away to start with no keys',
  NOTADB: 'is damaged or is not a SQLite file. Restore it, or move it away to start with no keys',
};

/** SQLite's primary result code, such as `BUSY`. */
export const codeOf = (error: unknown): string | undefined =>
  /^SQLITE_([A-Z]+)/.exec(String((error as { code?: unknown }).code))?.[1];

export function explain(path: string, cause: unknown): Error {
  const { message } = cause as Error;
  // A parser's message quotes the text, which may be a user's.
  if (cause instanceof SyntaxError || message === 'malformed JSON')
    return new Error(`The store ${path} ${ADVICE.CORRUPT}.`);
  return new Error(`The store ${path} ${ADVICE[codeOf(cause) ?? ''] ?? 'cannot be used'} (${message}).`, { cause });
}

/** Opens the file, and creates it if need be. */
export function openFile(path: string, mustExist: boolean): Database.Database {
  if (mustExist && !existsSync(path)) {
    throw new Error(`There is no store at ${path}. Give the config file or the --store that the gateway uses.`);
  }
  let db: Database.Database | undefined;
  try {
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, '', { flag: 'a', mode: 0o600 });
    }
    db = new Database(path, { timeout: 3000 });
    if (isEmpty(db)) create(db, path);
    // NORMAL leaves out only the sync after each commit, which `Commits` makes itself, off the main thread.
    db.exec(`PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = 0; PRAGMA cache_size = -16000;
      PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432`);
    return db;
  } catch (error) {
    db?.close();
    throw explain(path, error);
  }
}

/** Throws unless the file is empty or holds a store that this version can read. */
function isEmpty(db: Database.Database): boolean {
  const [application, format, tables] = db
    .prepare('SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version')
    .raw()
    .get() as [number, number, number];
  if (tables === 0) return true;
  if (application !== APPLICATION_ID) throw new Error("it is another program's database");
  if (format > FORMAT) throw new Error(`a newer Belay wrote it, in format ${format}: upgrade Belay`);
  return false;
}

function create(db: Database.Database, path: string): void {
  // SQLite gives the -wal and -shm files this file's mode.
  chmodSync(path, 0o600);
  db.exec('PRAGMA journal_mode = WAL; BEGIN IMMEDIATE');
  // Another process may have got there first.
  if (isEmpty(db)) db.exec(SCHEMA);
  db.exec('COMMIT');
}

/**
 * Prepares a statement that gives at most one row, as an array. Lists come back as JSON, through `textQuery`:
 * libsql holds native memory for every `all()` until a full garbage collection.
 */
export function statement<Row extends unknown[] = []>(db: Database.Database, sql: string) {
  const prepare = () => {
    const prepared = db.prepare(sql);
    return prepared.reader ? prepared.raw() : prepared;
  };
  let prepared: ReturnType<typeof prepare> | undefined;
  return (...values: (string | number | null)[]) => {
    try {
      prepared ??= prepare();
      return prepared.get(values) as Row | undefined;
    } catch (error) {
      // libsql does not reset a statement that failed: it would run again with the old values.
      prepared = undefined;
      throw error;
    }
  };
}

/** Prepares a query for one text. It is read as bytes, since libsql aborts the process on text that is not UTF-8. */
export function textQuery(db: Database.Database, sql: string) {
  const query = statement<[Uint8Array | null]>(db, `WITH found(text) AS (${sql}) SELECT CAST(text AS BLOB) FROM found`);
  return (...values: Parameters<typeof query>): string | undefined => {
    const bytes = query(...values)?.[0];
    if (!bytes) return undefined;
    if (!isUtf8(bytes)) throw new SyntaxError('not UTF-8');
    return Buffer.from(bytes).toString();
  };
}
