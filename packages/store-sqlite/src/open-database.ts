import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { StoreError } from "@chaincaps/core";
import { lostStore, noStore } from "@chaincaps/core/engine";

const formatVersion = 2;
/** "CCap", which tells our files from other SQLite databases. */
const applicationId = 0x43436170;

// An epoch is one life of a conversation: a deletion ends it, and so voids its cursors.
const format1 = `
  CREATE TABLE conversations (
    id TEXT PRIMARY KEY, epoch INTEGER NOT NULL UNIQUE, size INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE facts (
    epoch INTEGER NOT NULL, position INTEGER NOT NULL, fact TEXT NOT NULL,
    PRIMARY KEY (epoch, position), UNIQUE (epoch, fact)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE labels (
    key TEXT NOT NULL, label TEXT NOT NULL, PRIMARY KEY (key, label)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE records (
    space TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (space, key)
  ) STRICT;
  PRAGMA application_id = ${applicationId};
`;

// A release of format 1 reads the version only when it connects. The renamed column fails its next
// read, so that one that is running connects again, and refuses the store.
const toFormat2 = `
  CREATE TABLE store (identity TEXT NOT NULL) STRICT;
  INSERT INTO store VALUES (lower(hex(randomblob(16))));
  ALTER TABLE conversations RENAME COLUMN size TO fact_count;
  PRAGMA user_version = 2;
`;

/** Loads node:sqlite without its "experimental" warning, which would end up in every host's log. */
function loadSqlite() {
  const original = Object.getOwnPropertyDescriptor(process, "emitWarning");
  process.emitWarning = () => undefined;
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    if (original) Object.defineProperty(process, "emitWarning", original);
  }
}

/** Makes the file for this user alone: it holds sealed values. SQLite's side files copy its mode. */
export function createPrivateFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never open a file that exists: closing it would drop this process's SQLite locks on it.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/** Runs `work` while holding the write lock. */
export function transaction<T>(database: DatabaseSync, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    try {
      database.exec("ROLLBACK");
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
    }
    throw error;
  }
}

/** 0 for a database with nothing in it. Throws if it holds anything but a format that we read. */
function versionOf(database: DatabaseSync, path: string): number {
  const { owner, version, tables } = database
    .prepare(
      `SELECT application_id AS owner, user_version AS version,
         (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { owner: number; version: number; tables: number };
  if (owner === 0 && tables === 0) return 0;
  if (owner !== applicationId) {
    throw new StoreError("store-corrupt", `${path} is a database, but not a ChainCaps store.`);
  }
  if (version === 1 || version === formatVersion) return version;
  throw new StoreError(
    "store-version",
    `${path} has store format ${version}, and this release reads format ${formatVersion}. ` +
      "Upgrade @chaincaps/store-sqlite.",
  );
}

export interface Wanted {
  /** If it is known, the file must have it, and nothing is made. */
  readonly identity: string | undefined;
  /** Whether to make or migrate the tables. */
  readonly setUp: boolean;
}

/** The identity of the store in the file. One of format 1 has none. */
export function identify(database: DatabaseSync, path: string, wanted: Wanted): string | undefined {
  let version = versionOf(database, path);
  if (version < formatVersion && wanted.setUp && wanted.identity === undefined) {
    database.exec("PRAGMA journal_mode = WAL");
    version = transaction(database, () => {
      const locked = versionOf(database, path);
      if (locked < 1) database.exec(format1);
      if (locked < 2) database.exec(toFormat2);
      return formatVersion;
    });
  }
  let identity: string | undefined;
  if (version === formatVersion) {
    identity = database.prepare("SELECT identity FROM store").get()?.identity as string | undefined;
    if (!identity) throw new StoreError("store-corrupt", `${path} has lost its identity.`);
  }
  if (wanted.identity !== undefined && identity !== wanted.identity) {
    throw lostStore(`${path} is not the store ${wanted.identity}`);
  }
  if (version === 0) throw noStore(`at ${path}`);
  return identity;
}

export function openDatabase(path: string, fsync: boolean, wanted: Wanted) {
  const database = new (loadSqlite().DatabaseSync)(path);
  try {
    database.exec(`
      PRAGMA synchronous = ${fsync ? "FULL" : "NORMAL"};
      PRAGMA secure_delete = ON;
    `);
    const identity = identify(database, path, wanted);
    // A backup may have been made in another mode.
    if (wanted.setUp) database.exec("PRAGMA journal_mode = WAL");
    return { database, identity };
  } catch (error) {
    database.close();
    throw error;
  }
}
