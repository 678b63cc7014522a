import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { createGuard } from "./mod.ts";

export const tools = {
  read: { reads: "file:{path}" },
  grep: { reads: "file:{dir}/**" },
  write: { writes: "file:{path}" },
  edit: { reads: "file:{path}", writes: "file:{path}" },
  move: { reads: "file:{from}", writes: ["file:{from}", "file:{to}"] },
  query: { reads: "db:{table}" },
  fetch: { reads: "url:{url}", writes: "url:{url}" },
  mail: { reads: "file:{attach?}", writes: ["email:{to}", "email:{cc?}"] },
};

/** Calls tools in one conversation, and checks each time that a tool ran only if it was let. */
export function caller(conversation) {
  async function run(tool, args = {}, result: unknown = "ok", options = {}) {
    const handler = vi.fn(() => result);
    const { id, server, ...admit } = options;
    const outcome = await conversation.run({ tool, args, id, server }, handler, admit);
    const ran = outcome.status === "shown" || outcome.status === "replaced";
    expect(handler).toHaveBeenCalledTimes(ran ? 1 : 0);
    return { ...outcome, ran, received: handler.mock.calls[0]?.[0] };
  }
  /** "ran", or the code of the denial. */
  async function call(...call) {
    const { ran, decision } = await run(...call);
    return ran ? "ran" : decision.code;
  }
  return { conversation, run, call };
}

export function setUp(policy, { vars, ...options } = {}) {
  const decisions = [];
  const guard = createGuard({
    policy: { version: 1, ...policy, tools: { ...tools, ...policy.tools } },
    onDecision: (decision) => void decisions.push(decision),
    ...options,
  });
  const open = (id, more = { vars }) => caller(guard.conversation(id, more));
  return { guard, decisions, open, ...open("one") };
}

/** A real folder. A value that starts with "-> " makes a symbolic link. */
export function folder(entries = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries<string>(entries)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content);
  }
  return root;
}
