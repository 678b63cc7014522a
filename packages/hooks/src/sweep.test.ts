import { chmodSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createGuard } from "@chaincaps/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "./hooks.test-helpers.ts";
import { latestChat, sweepChats } from "./mod.ts";
import { Runs } from "./shell/runs.ts";

const DAY = 86_400_000;

test("an idle chat goes with its records and scratch folder, and returns display-only", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const encryptionKeys = ["a made-up key of thirty-two letters"];
  const { root, home, store, chat } = project({
    sources: { "unlabelled:*": "*" },
    tools: { "wiki/search": {} },
    encryptionKeys,
  });
  const guard = createGuard({ policy: { version: 1 }, store, encryptionKeys });
  const [idle, busy] = [chat("idle"), chat("busy")];
  await busy.prompt("Hello.");
  await idle.prompt("Hello.");
  expect(await idle.verdict("mcp__wiki__search", { query: "WALNUT" })).toBe("pass");
  expect([...(await store.list("host-calls")).values()]).toEqual([
    expect.not.stringContaining("WALNUT"),
  ]);
  const runs = await Runs.load(store, home);
  const scratches = ["idle", "busy"].map((id) => runs.scratchOf(`claude-code/${id}`));
  for (const scratch of scratches) {
    mkdirSync(join(scratch, "cache"), { recursive: true });
    writeFileSync(join(scratch, "cache/module"), "");
    symlinkSync(root, join(scratch, "project"));
  }
  chmodSync(join(scratches[0], "cache"), 0o500);

  vi.setSystemTime(Date.now() + 31 * DAY);
  expect(await busy.fetch()).toBe("pass");
  expect((await guard.removeIdle({ idleMs: 30 * DAY })).removed).toEqual(["claude-code/idle"]);
  await sweepChats(guard, home);
  expect([...scratches, join(root, "README.md")].map(existsSync)).toEqual([false, true, true]);
  expect([...(await store.list("host-chats")).keys()]).toEqual(["claude-code/busy"]);
  expect([(await store.list("host-calls")).size, await latestChat(store, root)]).toEqual([
    0,
    undefined,
  ]);

  expect([await idle.fetch(), await idle.read("README.md")]).toEqual(["deny", "pass"]);
  await idle.send("SessionStart", { source: "resume" });
  expect([await idle.edit("README.md"), await busy.edit("README.md")]).toEqual(["deny", "pass"]);
  await guard.conversation("claude-code/idle").reset();
  expect(await idle.fetch()).toBe("pass");
});
