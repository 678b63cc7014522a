// Codex silently skips a hook that its user has not trusted, and only Codex can say which those are.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findProgram } from "../shell/toolchain.ts";
import { codex, events } from "./codex.ts";
import { isOurs } from "./edits/hook-entries.ts";
import { valueAt } from "../event.ts";
import type { Note } from "./site.ts";

const PATIENCE_MS = 30_000;

export const HOW_TO_TRUST =
  "Start codex in the project, trust the folder if it asks, and trust the ChainCaps hooks under /hooks.";

async function listHooks(program: string, project: string): Promise<unknown> {
  const server = spawn(program, ["app-server"], {
    cwd: project,
    stdio: ["pipe", "pipe", "ignore"],
    timeout: PATIENCE_MS,
  });
  for (const source of [server, server.stdin]) source.on("error", () => undefined);
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  try {
    const clientInfo = { name: "chaincaps", version: "1" };
    send({ id: 1, method: "initialize", params: { clientInfo } });
    for await (const line of createInterface(server.stdout)) {
      const message: unknown = JSON.parse(line);
      const id = valueAt(message, ["id"]);
      if (id === 2) return valueAt(message, ["result", "data", 0, "hooks"]);
      if (id !== 1) continue;
      send({ method: "initialized" });
      send({ id: 2, method: "hooks/list", params: { cwds: [project] } });
    }
    return undefined;
  } finally {
    server.stdin.end();
    server.kill();
  }
}

export async function trustProblems(project: string): Promise<Note[]> {
  const problem = (text: string): Note[] => [{ is: "problem", text }];
  const program = findProgram("codex", project);
  const hooks = program && (await listHooks(program, project).catch(() => undefined));
  if (!Array.isArray(hooks)) {
    const cause = program ? "`codex app-server` gave no list of hooks" : "codex is not on the PATH";
    return problem(`Cannot tell whether Codex trusts the hooks: ${cause}. Look under /hooks.`);
  }
  const running = hooks.filter(
    (hook) =>
      isOurs(hook) &&
      valueAt(hook, ["sourcePath"]) === join(project, codex.hooksFile) &&
      valueAt(hook, ["enabled"]) === true &&
      valueAt(hook, ["trustStatus"]) === "trusted",
  );
  if (running.length === events.length) return [];
  const skipped = `${events.length - running.length} of the ${events.length} hooks`;
  return problem(`Codex skips ${skipped}, so it is not guarded. ${HOW_TO_TRUST}`);
}
