import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { storeContract } from "@chaincaps/testkit/store-contract";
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
  rawConnection(path).exec("PRAGMA user_version = 2");
  expect(() => sqliteStore(path)).toThrow(failure("store-version", "format 2"));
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

test("a file that is taken away is an error, and one that replaces it is followed", async () => {
  const directory = join(dirname(freshPath()), "home");
  const path = join(directory, "state.db");
  const store = open(path);
  await store.add("c", ["old"]);
  renameSync(directory, `${directory}.away`);
  await vi.waitFor(() => expect(store.read("c")).rejects.toEqual(failure("store-unavailable")), {
    timeout: 30_000,
  });
  await open(path).add("c", ["new"]);
  expect((await store.read("c")).facts).toEqual(["new"]);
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
