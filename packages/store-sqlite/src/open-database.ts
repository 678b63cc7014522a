import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { StoreError } from "@chaincaps/core";

const formatVersion = 1;
/** "CCap", which tells our files from other SQLite databases. */
const applicationId = 0x43436170;

// An epoch is one life of a conversation: a deletion ends it, and so voids its cursors.
const schema = `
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
  PRAGMA user_version = ${formatVersion};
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

/** True for a database with nothing in it. Throws if it holds anything but our current format. */
function isBlank(database: DatabaseSync, path: string): boolean {
  const { owner, version, tables } = database
    .prepare(
      `SELECT application_id AS owner, user_version AS version,
         (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { owner: number; version: number; tables: number };
  if (owner === 0 && tables === 0) return true;
  if (owner !== applicationId) {
    throw new StoreError("store-corrupt", `${path} is a database, but not a ChainCaps store.`);
  }
  if (version === formatVersion) return false;
  throw new StoreError(
    "store-version",
    `${path} has store format ${version}, and this release reads format ${formatVersion}. ` +
      "Upgrade @chaincaps/store-sqlite.",
  );
}

export function openDatabase(path: string, fsync: boolean): DatabaseSync {
  const database = new (loadSqlite().DatabaseSync)(path);
  try {
    const blank = isBlank(database, path);
    database.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = ${fsync ? "FULL" : "NORMAL"};
      PRAGMA secure_delete = ON;
    `);
    if (blank) {
      transaction(database, () => {
        if (isBlank(database, path)) database.exec(schema);
      });
    }
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
