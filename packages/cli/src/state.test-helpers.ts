import { join } from "node:path";
import { auditLog } from "@chaincaps/audit";
import { createGuard } from "@chaincaps/core";
import { sqliteStore } from "@chaincaps/store-sqlite";
import { onTestFinished } from "vitest";
import { sandbox } from "./cli.test-helpers.ts";

export const policy = `version: 1
sources:
  "doc:hr/**": { allow: [display, "file:/**"], ask: ["email:*@corp.example"] }
tools:
  read: { reads: ["doc:{name}"] }
  send: { writes: ["email:{to}"] }
  write_file: { writes: ["file:{path}"] }
  read_file: { reads: ["file:{path}"] }
`;

/** Characters that a terminal would act on. */
export const terminalControls = /[^\P{C}\n]/u;

/** A sandbox with a guard that keeps running on its home, as a proxy would. */
export function runningGuard(options = {}) {
  const box = sandbox({ "policy.yaml": policy });
  const store = sqliteStore(join(box.home, "state.db"));
  const log = auditLog(join(box.home, "audit.jsonl"));
  onTestFinished(() => (store.close(), log.close()));
  const guard = createGuard({
    policy: join(box.directory, "policy.yaml"),
    store,
    onDecision: log,
    ...options,
  });

  /** Makes a call, and says whether its tool ran. */
  async function ran(tool, args, conversation = "default") {
    let runs = 0;
    await guard.conversation(conversation).run({ tool, args }, () => runs++, { pause: true });
    return runs > 0;
  }

  async function json(...args) {
    const { stdout } = await box.run([...args, "--json"]);
    return stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  return { ...box, guard, ran, json };
}
