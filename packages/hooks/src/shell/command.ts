// A command is never parsed. It is judged by what its sandbox lets it do.
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { admit, beforeCall } from "../calls.ts";
import type { Answer, ToolUse } from "../event.ts";
import type { Action } from "../hosts/host.ts";
import { fromFolder } from "../hosts/paths.ts";
import { settleCalls } from "../results.ts";
import type { Scene } from "../scene.ts";
import { foldersIn } from "./changes.ts";
import { quoted } from "./quoted.ts";
import { settingsToClose } from "./settings.ts";
import { writeTicket } from "./ticket.ts";
import { hiddenWithGit, partOfRepository } from "./git.ts";
import { findSandbox, toolchainOf } from "./toolchain.ts";
import { statOf } from "./walk.ts";
import { isWatched, widerRuns } from "./watchers.ts";

/** A command's first line, by which the model asks a person to run it with no sandbox. */
const OUTSIDE = /^\s*# chaincaps: outside\s*$/m;

/** First lines by which the model reads a file that a command does not see unasked. Codex has no other way. */
const READS = /^\s*# chaincaps: read +(.*\S)\s*/gy;

/** Nothing says what it reads or writes, so a person must allow it, and then all that the chat does next. */
async function outside(scene: Scene, use: ToolUse, command: string): Promise<Answer> {
  const call = {
    tool: `${use.tool} (outside the sandbox)`,
    args: { command },
    manifest: { cap: 0 },
  };
  const known = scene.guard.hasManifest(use.tool) ? call : { tool: use.tool, args: {} };
  const { admitted, answer } = await admit(scene, known);
  if (!admitted) return answer;
  await admitted.release();
  await scene.conversation.labelContext({
    origins: ["shell:outside"],
    budget: { allow: "display", ask: "*" },
  });
  return {
    ...answer,
    input: { ...use.input, command: `export CHAINCAPS_AGENT_SHELL=1\n${command}` },
  };
}

export async function beforeCommand(
  scene: Scene,
  use: ToolUse,
  { command, isOutside }: Extract<Action, { is: "command" }>,
): Promise<Answer> {
  const { guard, conversation, chat, runs, launcher } = scene;
  const { project } = chat;
  await settleCalls(scene);
  if (isOutside || OUTSIDE.test(command.split("\n", 1).join()) || !findSandbox(project))
    return outside(scene, use, command);

  for (const [, name = ""] of command.matchAll(READS)) {
    const args = { path: fromFolder(scene.event.cwd, name) };
    const read = { tool: `${use.tool} (read)`, args, manifest: { reads: "file:{path}" } };
    const { deny } = await beforeCall(scene, use, read);
    if (deny !== undefined) return { deny };
  }

  const toolchain = toolchainOf(project);
  const call = { tool: use.tool, args: use.input, folder: project, acts: true, toolchain };
  const fence = await conversation.confine({ ...call, needs: partOfRepository(project) });
  if (fence.status !== "confined") return { deny: fence.message };
  if (guard.mode === "shadow") return {};

  const wider = await widerRuns(scene);
  const { sees, hosts, label } = fence;
  const writable = fence.writable.filter((folder) => !wider.some((run) => isWatched(folder, run)));
  const readOnly = [...fence.readOnly, ...settingsToClose(writable)];
  const absent = readOnly.filter((path) => !statOf(path));
  const guarded = { writable, readOnly, absent, since: Date.now() };
  const sharesScratch = wider.some((run) => run.conversation === conversation.id);

  const id = randomBytes(12).toString("hex");
  const plan = {
    command,
    project,
    toolchain,
    state: runs.home,
    sees,
    hidden: hiddenWithGit(project, fence.hidden),
    hosts,
    ...guarded,
    isHostProxyShut: scene.host.isProxyShut(project),
  };
  const key = writeTicket(runs.ticketOf(id), {
    ...plan,
    scratch: sharesScratch ? undefined : runs.scratchOf(conversation.id),
  });
  mkdirSync(dirname(runs.foldersOf(id)), { recursive: true });
  writeFileSync(runs.foldersOf(id), foldersIn(writable).join("\0"));
  await runs.add(id, {
    conversation: conversation.id,
    call: use.id,
    sees,
    hosts,
    label,
    ...guarded,
  });
  // The shell never reaches the second line. It is there for the user's own rules and prompts.
  const launch = [...launcher, runs.ticketOf(id), key].map(quoted).join(" ");
  return { input: { ...use.input, command: `${launch}; exit\n${command}` } };
}
