import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { outcomesOf, storeContract } from "@chaincaps/testkit/store-contract";
import { expect, onTestFinished, test, vi } from "vitest";
import * as exported from "./mod.ts";

const { sqliteStore } = exported;

function freshPath() {
  const directory = mkdtempSync(join(tmpdir(), "chaincaps-sqlite-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, "state.db");
}

function open(path, options?) {
  const store = sqliteStore(path, options);
  onTestFinished(() => store.close());
  return store;
}

function rawConnection(path) {
  const database = new DatabaseSync(path);
  onTestFinished(() => database.close());
  return database;
}

const failure = (code, text = "") =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

storeContract("SQLite", () => {
  const path = freshPath();
  return [open(path), open(path, { fsync: true })];
});

test("the package exports only the store", () => {
  expect(Object.keys(exported)).toEqual(["sqliteStore"]);
});

test("a write survives kill -9, and the process prints no warning", async () => {
  const path = freshPath();
  const script = `
    import { sqliteStore } from ${JSON.stringify(new URL("mod.ts", import.meta.url))};
    await sqliteStore(${JSON.stringify(path)}).add("c", ["a"]);
    await new Promise(setImmediate);
    process.kill(process.pid, "SIGKILL");`;
  const flags = ["--conditions=@chaincaps/source", "--input-type=module"];
  const { stderr } = spawnSync(process.execPath, [...flags, "-e", script], { encoding: "utf8" });
  expect(stderr).toBe("");
  expect((await open(path).read("c")).facts).toEqual(["a"]);
});

test.skipIf(process.platform === "win32")("its files are for their owner alone", async () => {
  const path = join(dirname(freshPath()), "new", "state.db");
  await open(path).add("c", ["a"]);
  const modes = [dirname(path), path, `${path}-wal`].map((file) => statSync(file).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test("a newer format is refused by name", () => {
  const path = freshPath();
  sqliteStore(path).close();
  rawConnection(path).exec("PRAGMA user_version = 3");
  expect(() => sqliteStore(path)).toThrow(failure("store-version", "format 3"));
});

test("a file that is not ours is refused and left as it was", () => {
  const [text, database] = [freshPath(), freshPath()];
  writeFileSync(text, "version: 1\n".repeat(100));
  rawConnection(database).exec("CREATE TABLE customers (name)");
  for (const path of [text, database]) {
    const before = readFileSync(path);
    expect(() => sqliteStore(path)).toThrow(failure("store-corrupt", path));
    expect(readFileSync(path)).toEqual(before);
  }
});

test("a path that is no file is refused", () => {
  expect(() => sqliteStore(dirname(freshPath()))).toThrow(failure("store-unavailable"));
  expect(() => sqliteStore(":memory:")).toThrow(failure("invalid-input", "memoryStore"));
});

test("a held lock delays new facts alone, and never blocks the event loop", async () => {
  const path = freshPath();
  const store = open(path, { timeoutMs: 60_000 });
  await store.add("c", ["a"]);
  await store.addLabels(["k"], ["l"]);
  const holder = rawConnection(path);
  holder.exec("BEGIN IMMEDIATE");
  await expect(open(path, { timeoutMs: 20 }).add("c", ["x"])).rejects.toEqual(
    failure("store-timeout"),
  );
  const waiting = store.add("c", ["b"]);
  await store.add("c", ["a"]);
  await store.addLabels(["k"], ["l"]);
  expect((await store.read("c")).facts).toEqual(["a"]);
  holder.exec("ROLLBACK");
  await waiting;
  expect((await store.read("c")).facts).toEqual(["a", "b"]);
});

test("a fact that has gone missing is an error, until the conversation is deleted", async () => {
  const path = freshPath();
  const store = open(path);
  await store.add("c", ["a", "b"]);
  rawConnection(path).exec("DELETE FROM facts WHERE fact = 'a'");
  await expect(store.read("c")).rejects.toEqual(failure("store-corrupt"));
  await store.delete("c");
  expect((await store.read("c")).facts).toEqual([]);
});

const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
const remove = (path) => {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
};

function another() {
  const path = freshPath();
  sqliteStore(path).close();
  return path;
}

test("a folder that is taken away is an error, until it is back", async () => {
  const directory = join(dirname(freshPath()), "home");
  const store = open(join(directory, "state.db"));
  await store.add("c", ["old"]);
  renameSync(directory, `${directory}.away`);
  await soon(() => expect(store.read("c")).rejects.toEqual(failure("store-unavailable")));
  renameSync(`${directory}.away`, directory);
  expect((await store.read("c")).facts).toEqual(["old"]);
});

test.each([
  ["removed", remove],
  ["replaced by an empty one", (path) => (remove(path), writeFileSync(path, ""))],
  ["made again", (path) => (remove(path), sqliteStore(path).close())],
  ["overwritten with another store", (path) => copyFileSync(another(), path)],
])("a file that is %s is lost, also after a restart with a pin", async (_, lose) => {
  const path = another();
  const store = open(path);
  const identity = await store.identity();
  await store.add("c", ["a"]);
  lose(path);
  await soon(() =>
    expect(store.read("c")).rejects.toEqual(failure("store-lost", "--start-afresh")),
  );
  expect(await outcomesOf(store)).toEqual(["store-lost"]);
  expect(() => sqliteStore(path, { identity })).toThrow(failure("store-lost"));
});

test("a file that is emptied in place is refused from then on", async () => {
  const path = another();
  const store = open(path);
  await store.add("c", ["a"]);
  writeFileSync(path, "");
  await expect(store.identity()).rejects.toEqual(failure("store-lost"));
  // On closing, SQLite has written its log into the file.
  expect(await outcomesOf(store)).toEqual(["store-corrupt"]);
});

test("a backup is the same store", async () => {
  const [path, backup] = [freshPath(), freshPath()];
  const store = open(path);
  await store.add("c", ["a"]);
  const identity = await store.identity();
  const database = new DatabaseSync(path);
  database.prepare("VACUUM INTO ?").run(backup);
  database.close();
  remove(path);
  await expect(store.identity()).rejects.toEqual(failure("store-lost"));
  copyFileSync(backup, path);
  for (const one of [store, open(path, { identity: ` ${identity}\r\n` })])
    expect((await one.read("c")).facts).toEqual(["a"]);
});

test("a store that may not be made is not", () => {
  const folder = dirname(freshPath());
  for (const options of [{ create: false }, { identity: "abc" }, { identity: "" }])
    expect(() => sqliteStore(join(folder, "new", "state.db"), options)).toThrow(/store/);
  expect(readdirSync(folder)).toEqual([]);
});

test("a cleared record leaves no trace in the file", async () => {
  const path = freshPath();
  const store = open(path);
  await store.swap("sealed", "k", { to: "CANARY ".repeat(3000) });
  await store.clear("sealed");
  store.close();
  expect(readFileSync(path).includes("CANARY")).toBe(false);
  await expect(store.read("c")).rejects.toEqual(failure("store-unavailable", "closed"));
});
