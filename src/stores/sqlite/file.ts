import { isUtf8 } from 'node:buffer';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type StatementSync } from 'node:sqlite';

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

/** SQLite's primary result codes. */
export const CODES = { busy: 5, ioError: 10, corrupt: 11, full: 13, notADatabase: 26 };

const ADVICE: Record<number, string> = {
  [CODES.busy]: 'is locked by another process',
  [CODES.full]: 'cannot grow: the disk is full',
  [CODES.ioError]: 'cannot be read or written: the disk may be full or failing, or the file cut short',
  [CODES.corrupt]: 'is damaged. Restore it, or move it away to start with no keys',
  [CODES.notADatabase]: 'is damaged or is not a SQLite file. Restore it, or move it away to start with no keys',
};

/** An extended code has its primary one in the low byte. */
export const codeOf = (error: unknown): number => ((error as { errcode?: number }).errcode ?? 0) & 0xff;

export function explain(path: string, cause: unknown): Error {
  const { message } = cause as Error;
  // A parser's message quotes the text, which may be a user's.
  if (cause instanceof SyntaxError || message === 'malformed JSON')
    return new Error(`The store ${path} ${ADVICE[CODES.corrupt]}.`);
  return new Error(`The store ${path} ${ADVICE[codeOf(cause)] ?? 'cannot be used'} (${message}).`, { cause });
}

/** Opens the file, and creates it if need be. */
export function openFile(path: string, mustExist: boolean): DatabaseSync {
  if (mustExist && !existsSync(path)) {
    throw new Error(`There is no store at ${path}. Give the config file or the --store that the gateway uses.`);
  }
  let db: DatabaseSync | undefined;
  try {
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, '', { flag: 'a', mode: 0o600 });
    }
    db = new DatabaseSync(path, { timeout: 3000, returnArrays: true });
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
function isEmpty(db: DatabaseSync): boolean {
  const sql = 'SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version';
  const [application, format = 0, tables] = statement<number[]>(db, sql)() ?? [];
  if (tables === 0) return true;
  if (application !== APPLICATION_ID) throw new Error("it is another program's database");
  if (format > FORMAT) throw new Error(`a newer Belay wrote it, in format ${format}: upgrade Belay`);
  return false;
}

function create(db: DatabaseSync, path: string): void {
  // SQLite gives the -wal and -shm files this file's mode.
  chmodSync(path, 0o600);
  db.exec('PRAGMA journal_mode = WAL; BEGIN IMMEDIATE');
  // Another process may have got there first.
  if (isEmpty(db)) db.exec(SCHEMA);
  db.exec('COMMIT');
}

/** A statement that gives at most one row, as an array. It is prepared at first use, where a failure is explained. */
export function statement<Row extends unknown[] = []>(db: DatabaseSync, sql: string) {
  let prepared: StatementSync | undefined;
  return (...values: (string | number | null)[]) => {
    prepared ??= db.prepare(sql);
    return prepared.get(...values) as Row | undefined;
  };
}

/** A query for one text. It is read as bytes, since decoding would hide damage behind replacement characters. */
export function textQuery(db: DatabaseSync, sql: string) {
  const query = statement<[Uint8Array | null]>(db, `WITH found(text) AS (${sql}) SELECT CAST(text AS BLOB) FROM found`);
  return (...values: Parameters<typeof query>): string | undefined => {
    const bytes = query(...values)?.[0];
    if (!bytes) return undefined;
    if (!isUtf8(bytes)) throw new SyntaxError('not UTF-8');
    return Buffer.from(bytes).toString();
  };
}
