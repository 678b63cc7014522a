import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGuard } from "@chaincaps/core";
import { onTestFinished } from "vitest";
import { auditLog } from "./mod.ts";

export const policy = {
  version: 1,
  sources: {
    "doc:hr/*": { allow: ["display"], ask: ["email:*@corp.example"] },
    "doc:team/*": ["display", "email:*@corp.example", "memory:*"],
    "doc:vault/*": { allow: ["email:*@corp.example"], seal: true },
    "url:*": ["display", "url:*", "email:*@corp.example", "memory:*"],
  },
  tools: {
    read: { reads: ["doc:{name}"] },
    fetch: { reads: ["url:{url}"], writes: ["url:{url}"] },
    send: { writes: ["email:{to}"] },
    save: { writes: ["memory:{name}"] },
  },
};

export function freshPath() {
  const directory = mkdtempSync(join(tmpdir(), "chaincaps-audit-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, "audit.jsonl");
}

/** A real guard that logs to a new file, and also keeps its decisions as JSON would. */
export function loggedGuard({ path = freshPath(), key, onDecision = [], ...options } = {}) {
  const log = auditLog(path, { key });
  onTestFinished(log.close);
  const decisions = [];
  const keep = (decision) => void decisions.push(JSON.parse(JSON.stringify(decision)));
  const guard = createGuard({ policy, ...options, onDecision: [log, keep, ...onDecision] });
  const run = (id, tool, args, work = () => "text") =>
    guard.conversation(id).run({ tool, args }, work);
  const lines = () => readFileSync(path, "utf8").trimEnd().split("\n");
  const rewrite = (edit) => writeFileSync(path, `${edit(lines()).join("\n")}\n`);
  return { guard, path, log, decisions, run, lines, rewrite };
}
