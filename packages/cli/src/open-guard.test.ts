import { existsSync } from "node:fs";
import { join } from "node:path";
import { readAuditLog } from "@chaincaps/audit";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "./cli.test-helpers.ts";
import { openGuard } from "./open-guard.ts";
import { policy } from "./state.test-helpers.ts";

async function open(values: (directory: string) => object) {
  const box = sandbox({ "policy.yaml": policy });
  vi.stubEnv("CHAINCAPS_HOME", box.home).stubEnv("CHAINCAPS_STORE", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const opened = await openGuard({
    policy: join(box.directory, "policy.yaml"),
    ...values(box.directory),
  });
  onTestFinished(opened.close);
  return { ...box, chat: opened.guard.conversation("c") };
}

test("no tool may touch the home, or a store or log outside it", async () => {
  const { chat, home, directory } = await open((directory) => ({
    store: join(directory, "s.db"),
    audit: join(directory, "a.jsonl"),
  }));
  const tool = vi.fn();
  const write = (path) => chat.run({ tool: "write_file", args: { path } }, tool);
  const own = ["s.db", "s.db-wal", "a.jsonl"].map((name) => join(directory, name));
  for (const path of [join(home, "state.db"), ...own]) {
    expect((await write(path)).decision.code).toBe("protected-path");
  }
  expect(tool).not.toHaveBeenCalled();
  expect((await write(join(directory, "notes.txt"))).status).toBe("shown");
});

test("the log is in the home by default", async () => {
  const { chat, home } = await open(() => ({}));
  await chat.admit({ tool: "read", args: { name: "hr/pay" } });
  expect([...readAuditLog(join(home, "audit.jsonl"))]).toMatchObject([{ tool: "read" }]);
});

test("--no-audit keeps none", async () => {
  const { chat, home } = await open(() => ({ "no-audit": true }));
  await chat.admit({ tool: "read", args: { name: "hr/pay" } });
  expect(existsSync(join(home, "audit.jsonl"))).toBe(false);
});
