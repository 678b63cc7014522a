import { mkdirSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { freshPath, loggedGuard, policy } from "./guard.test-helpers.ts";
import { describeAction, readAuditLog, readAuditRecords, verifyAuditLog } from "./mod.ts";

const actionsIn = (path) => [...readAuditRecords(path)].filter((one) => "action" in one);

test("actions are in the chain, in a format of their own, and are no decisions", async () => {
  const { guard, run, path, lines, decisions } = loggedGuard();
  await run("c", "read", { name: "team/a" });
  await run("c", "save", { name: "note" });
  await guard.conversation("c").reset({ by: "kim" });
  await guard.forget("memory:note");
  expect(actionsIn(path).map((one) => [describeAction(one), one.by])).toEqual([
    ['Reset the conversation "c"', "kim"],
    ["Clear the label on memory:note", undefined],
  ]);
  expect(lines().map((line) => JSON.parse(line).version)).toEqual([1, 1, 2, 2]);
  expect([...readAuditLog(path)]).toEqual(decisions);
  expect(verifyAuditLog(path)).toMatchObject({ intact: true, records: 4 });
});

test("a reset that the log cannot take is not done", async () => {
  const { guard, run, path, log } = loggedGuard();
  await run("c", "read", { name: "hr/pay" });
  log.close();
  renameSync(path, `${path}.1`);
  mkdirSync(path);
  await expect(guard.conversation("c").reset()).rejects.toThrow(/Nothing was changed.*EISDIR/);
  expect((await guard.conversation("c").status()).sources).toHaveLength(1);
});

test("a start is recorded when its policy is not the one that the log last saw", async () => {
  const path = freshPath();
  const first = loggedGuard({ path });
  // A line that is longer than the first look at the file's end.
  await first.run("c", "send", {
    to: [...Array(200).keys()].map((n) => `${"a".repeat(60)}${n}@${"b".repeat(60)}.example`),
  });
  loggedGuard({ path });
  expect(actionsIn(path)).toEqual([]);
  const other = { policy: { ...policy, sources: {} }, by: "deploy" };
  const [a, b] = [first, loggedGuard({ path, ...other })].map(({ guard }) => guard.policy.hash);
  loggedGuard({ path, ...other });
  loggedGuard({ path });
  expect(actionsIn(path)).toMatchObject([
    { action: "policy", previous: a, policy: b, by: "deploy" },
    { action: "policy", previous: b, policy: a },
  ]);
});
