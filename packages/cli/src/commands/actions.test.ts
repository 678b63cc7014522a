import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { auditLog } from "@chaincaps/audit";
import { createGuard } from "@chaincaps/core";
import { expect, test } from "vitest";
import { readLogs } from "../log/read-logs.ts";
import { runningGuard } from "../state.test-helpers.ts";

test("a reset is on record with its user, and explain reads past a bad line to it", async () => {
  const { run, ran, home } = runningGuard();
  await ran("read", { name: "hr/pay" });
  await ran("send", { to: "ann@corp.example" });
  await ran("send", { to: "eve@out.example" });
  await run(["reset"]);
  const log = join(home, "audit.jsonl");
  writeFileSync(log, readFileSync(log, "utf8").split("\n").with(1, "{").join("\n"));
  const [listed, explained] = await Promise.all([
    run(["log", "--actions"]),
    run(["explain", "--policy", "policy.yaml"]),
  ]);
  const { username } = userInfo();
  expect(listed.stdout).toMatch(`Z  action Reset the conversation "default"  (by ${username})\n`);
  expect(explained).toMatchObject({ code: 1, stderr: expect.stringContaining("audit.jsonl:2: ") });
  expect(explained.stdout).toMatch(/doc:hr\/pay.*was reset after this call/s);
});

test("a keyed log takes an action only with its key, however the file was saved", async () => {
  const key = "0123456789abcdef".repeat(4);
  const { run, write, guard, ran, directory } = runningGuard();
  await ran("read", { name: "hr/pay" });
  const log = auditLog(join(directory, "keyed.jsonl"), { key });
  createGuard({ policy: { version: 1 }, onDecision: log });
  log.close();
  const reset = ["reset", "--audit", "keyed.jsonl"];
  expect(await run(reset)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Nothing was changed.*with a key/),
  });
  expect((await guard.conversation("default").status()).sources).toHaveLength(1);
  const env = {
    CHAINCAPS_AUDIT_KEY_FILE: write("a.key", Buffer.from(`\ufeff${key}\r\n`, "utf16le")),
  };
  expect((await run(reset, { env })).code).toBe(0);
  const verified = await run([
    "log",
    "--verify",
    "--audit-key",
    write("b.key", key),
    "keyed.jsonl",
  ]);
  expect([verified.code, verified.stdout]).toEqual([0, expect.stringContaining("2 records")]);
});

test("after a keyed log is rotated, a command without the key begins no unkeyed one", async () => {
  const { run, ran, home, write } = runningGuard();
  await ran("read", { name: "hr/pay" });
  const log = join(home, "audit.jsonl");
  renameSync(log, `${log}.1`);
  const keyed = ["--audit-key", write("audit.key", "k".repeat(32))];
  expect((await run(["reset", ...keyed])).code).toBe(0);
  renameSync(log, `${log}.2`);
  const { code, stderr } = await run(["reset"]);
  expect([code, stderr, existsSync(log)]).toEqual([
    2,
    expect.stringContaining("--audit-key"),
    false,
  ]);
});

test("logs are merged by time, and a copy adds nothing", async () => {
  const { ran, home, write } = runningGuard();
  await ran("read", { name: "hr/pay" });
  const record = JSON.parse(readFileSync(join(home, "audit.jsonl"), "utf8"));
  const log = (name, seconds) => {
    const at = (second) => ({ ...record, id: `${second}`, time: `2026-03-01T00:00:0${second}Z` });
    return write(name, seconds.map((second) => JSON.stringify(at(second))).join("\n"));
  };
  const files = [log("a", [2, 3, 6]), log("b", [1, 4, 5]), log("copy", [2, 3])];
  expect(Array.from(readLogs(files, expect.fail), ({ id }) => id).join("")).toBe("123456");
});
