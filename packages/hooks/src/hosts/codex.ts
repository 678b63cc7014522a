import { join } from "node:path";
import { messageCall, resourceCall } from "@chaincaps/core/kit";
import { type HookEvent, requireText, textAt, type ToolUse } from "../event.ts";
import { type Action, denial, type Host } from "./host.ts";
import { codexHome, upFrom } from "./paths.ts";

/** Codex takes a `~` as a folder's name. */
const fromFolder = (cwd: string, path: string) =>
  /^([a-z]:)?[\\/]/i.test(path) ? path : `${cwd}/${path}`;

/** A line of a file's text that looks like a header counts too, as Codex's parser is lenient. */
function pathsIn(patch: string, cwd: string) {
  const headers = [
    ...patch.matchAll(/^\s*\*\*\* *(Add File|Update File|Delete File|Move to):(.*)$/gim),
  ];
  const paths = (verbs: RegExp) =>
    headers.flatMap(([, verb = "", path = ""]) =>
      verbs.test(verb) ? fromFolder(cwd, path.trim()) : [],
    );
  // A change that does not fit tells what the file holds.
  return { reads: paths(/^update/i), writes: paths(/./) };
}

function actionOf({ tool, input }: ToolUse, { cwd, fields }: HookEvent): Action {
  const unsupported =
    fields.tool_target_is_remote === true
      ? "The files of another machine cannot be guarded."
      : undefined;
  const asCall = (args: unknown): Action => ({ is: "call", call: { tool, args }, unsupported });
  if (unsupported) return asCall(input);
  switch (tool) {
    case "Bash":
      return { is: "command", command: requireText(input, "command"), isOutside: false };
    case "apply_patch":
      return asCall({ ...input, ...pathsIn(requireText(input, "command"), cwd) });
    case "view_image":
      return asCall({ ...input, path: fromFolder(cwd, requireText(input, "path")) });
    case "read_mcp_resource":
      return { is: "call", call: resourceCall(requireText(input, "uri"), textAt(input, "server")) };
    case "list_mcp_resources":
    case "list_mcp_resource_templates":
      return { is: "call", call: messageCall("resources/list", textAt(input, "server")) };
    default:
      return asCall(input);
  }
}

export const codex: Host = {
  name: "codex",
  actionOf,
  reportsExit: true,
  // It runs a call that was answered with `ask`.
  asksSafely: () => false,
  isProxyShut: () => false,
  instructionFiles: (cwd) =>
    [codexHome(), ...upFrom(cwd)].flatMap((folder) =>
      ["AGENTS.override.md", "AGENTS.md"].map((name) => join(folder, name)),
    ),
  mentionsIn: () => [],
  format(event, { deny, input, replace }) {
    const reason = deny ?? replace?.message;
    if (reason !== undefined) return denial(event, reason);
    // Here `allow` only marks a rewrite, and the host still asks its user as before.
    const output = { hookEventName: event.name, permissionDecision: "allow", updatedInput: input };
    return input && { hookSpecificOutput: output };
  },
};
