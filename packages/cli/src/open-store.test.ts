import { existsSync } from "node:fs";
import { join } from "node:path";
import { createGuard } from "@chaincaps/core";
import { canStartRedis, serviceUrl, startRedis, tcpRelay } from "@chaincaps/testkit/databases";
import { createClient } from "@redis/client";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "./cli.test-helpers.ts";
import { openStore } from "./open-store.ts";

const postgresUrl = serviceUrl("POSTGRES");
const hasRedis = canStartRedis();

async function expectSharedState(url) {
  vi.stubEnv("CHAINCAPS_HOME", sandbox().home);
  onTestFinished(() => vi.unstubAllEnvs());
  const { store, close } = await openStore(url);
  onTestFinished(close);
  const chat = createGuard({ store, policy: { version: 1 } }).conversation("default");
  await chat.labelContext({ origins: ["doc:pay"] });
  const box = sandbox();
  expect((await box.run(["status", "--store", url])).stdout).toContain("doc:pay");
  expect((await box.run(["reset"], { env: { CHAINCAPS_STORE: url } })).code).toBe(0);
  expect(JSON.stringify(await chat.status())).not.toContain("doc:pay");
  expect(existsSync(join(box.home, "state.db"))).toBe(false);
}

/** The URL of a server that drops or ignores every connection, with a password that must not be repeated. */
async function expectUnreachable(target, state = "down") {
  const relay = await tcpRelay(target);
  onTestFinished(relay.close);
  relay.set(state);
  const url = Object.assign(new URL(relay.url), { username: "app", password: "hunter2" });
  const { code, stderr } = await sandbox().run(["status", "--store", url.href]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/^chaincaps: .*(Redis|Postgres).*\n$/);
  expect(stderr).not.toContain("hunter2");
}

test.each(["", "sqlite:", "sqlite://", "file://"])("SQLite by %sPATH", (scheme) =>
  expectSharedState(scheme + join(sandbox().directory, "other.db")),
);

test("a misspelt path is an error, and not an empty store", async () => {
  const { run, directory } = sandbox();
  const path = join(directory, "stat.db");
  const { code, stderr } = await run(["status", "--store", path]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("no store at")]);
  expect(existsSync(path)).toBe(false);
});

test.skipIf(!hasRedis)("Redis by URL, unless it is unreachable or evicts", async () => {
  const { url, stop } = await startRedis();
  onTestFinished(stop);
  await expectSharedState(`${url}?prefix=team:`);
  await Promise.all([expectUnreachable(url), expectUnreachable(url, "stalled")]);
  const admin = await createClient({ url }).connect();
  expect(await admin.keys("team:*")).not.toEqual([]);
  await admin.configSet("maxmemory-policy", "allkeys-lfu");
  admin.destroy();
  const { code, stderr } = await sandbox().run(["status", "--store", url]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("noeviction")]);
});

test.skipIf(!postgresUrl)("Postgres by URL, unless it is unreachable", async () => {
  const url = new URL(postgresUrl);
  const schema = `cli_${crypto.randomUUID().slice(0, 8)}`;
  url.searchParams.set("schema", schema);
  await expectSharedState(url.href);
  await expectUnreachable(postgresUrl);
  const admin = new pg.Pool({ connectionString: postgresUrl });
  await admin.query(`DROP SCHEMA ${schema} CASCADE`).finally(() => admin.end());
});

test.each([
  ["mysql://app:hunter2@db.invalid", "no kind of store"],
  ["redis:hunter2", "not of the form"],
  ["redis://app:hunter2@db.invalid/state", "number of a database"],
  ["redis://app:hunter2@db.invalid?prefx=a", "only the parameters"],
  ["postgres://app:hunter2@[", "not of the form"],
])("%s is refused without repeating it", async (url, reason) => {
  const error = await openStore(url).catch((error) => error);
  expect(error.message).toContain(reason);
  expect(error.message).not.toContain("hunter2");
});
