import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageCall, resourceCall } from "@chaincaps/core/kit";
import { isRecord } from "@chaincaps/core/engine";
import {
  type HookEvent,
  type Input,
  requireText,
  textAt,
  type ToolUse,
  valueAt,
} from "../event.ts";
import { type Action, denial, type Host } from "./host.ts";
import { claudeHome, fromFolder, isWithin, projectOf, upFrom, withHome } from "./paths.ts";

/** Not the shared file, as the hooks name paths on this machine. */
export const LOCAL_SETTINGS = ".claude/settings.local.json";
export const DENIED_DOMAINS = ["sandbox", "network", "deniedDomains"];

const WORKTREE =
  "A copy of the project in another folder would escape the policy's rules for its paths.";

const SOCKET = "The host would open this socket itself, outside the sandbox. Use a command.";

/** The host keeps long and background output in files. What is in this chat's own is labelled already. */
function isOwnOutput(path: string, { session }: HookEvent): boolean {
  if (!existsSync(path)) return false;
  const folders = upFrom(realpathSync(path));
  const own = folders.findIndex((folder) => folder.endsWith(`/${session}`));
  const keeper = folders[own + 2] ?? "";
  const isTemporary = ["/tmp", tmpdir()].some((tmp) => keeper.startsWith(join(tmp, "claude-")));
  return own > 0 && (isTemporary || keeper === join(claudeHome(), "projects"));
}

function mcpAction({ tool, input }: ToolUse, { fields }: HookEvent): Action {
  const server = isRecord(fields.mcp_server) ? textAt(fields.mcp_server, "name") : undefined;
  const prefix = `mcp__${server?.replace(/[^\w-]/g, "_") ?? ""}__`;
  const named = tool.startsWith(prefix)
    ? { tool: tool.slice(prefix.length), alias: tool, server }
    : { tool };
  return { is: "call", call: { ...named, args: input } };
}

function withPaths(input: Input, cwd: string): Input {
  const paths = ["file_path", "notebook_path", "path", "scriptPath"].flatMap((key) => {
    const path = textAt(input, key);
    return path === undefined ? [] : [[key, fromFolder(cwd, path)] as const];
  });
  return { ...input, ...Object.fromEntries(paths) };
}

function actionOf(use: ToolUse, event: HookEvent): Action {
  const { tool, input } = use;
  if (tool.startsWith("mcp__")) return mcpAction(use, event);
  const args = withPaths(input, event.cwd);
  const asCall = (more: Input = {}): Action => ({
    is: "call",
    call: { tool, args: { ...args, ...more } },
  });
  const path = textAt(args, "path") ?? event.cwd;
  switch (tool) {
    case "Bash":
    case "Monitor": {
      if (input.ws !== undefined) return { is: "call", call: { tool, args }, unsupported: SOCKET };
      const isOutside = input.dangerouslyDisableSandbox === true;
      return { is: "command", command: requireText(input, "command"), isOutside };
    }
    case "Grep": {
      const isFolder = statSync(withHome(path), { throwIfNoEntry: false })?.isDirectory() === true;
      return isFolder ? { is: "search", folder: withHome(path) } : asCall({ path });
    }
    case "Glob": {
      // A pattern can start from another folder than `path`.
      const [start = ""] = (textAt(input, "pattern") ?? "").split(/[^/]*[*?[{]/, 1);
      return asCall({ path: fromFolder(path, start) });
    }
    case "Read": {
      const file = withHome(requireText(args, "file_path"));
      if (isOwnOutput(file, event))
        return { is: "call", call: { tool: "Read (own output)", args: {}, manifest: {} } };
      return { is: "call", call: { tool, args }, enters: dirname(file) };
    }
    case "WebFetch":
      // The host asks for the page over https whatever the model wrote.
      return asCall({ url: textAt(input, "url")?.replace(/^http:/i, "https:") });
    case "CronCreate":
      return asCall({ durable: input.durable ?? false });
    case "ReadMcpResourceTool":
      return { is: "call", call: resourceCall(requireText(input, "uri"), textAt(input, "server")) };
    case "ListMcpResourcesTool":
      return { is: "call", call: messageCall("resources/list", textAt(input, "server")) };
    default: {
      const isCopy = tool === "EnterWorktree" || input.isolation !== undefined;
      return { is: "call", call: { tool, args }, unsupported: isCopy ? WORKTREE : undefined };
    }
  }
}

export const claudeCode: Host = {
  name: "claude-code",
  actionOf,
  reportsExit: false,
  asksSafely: ({ fields }) =>
    ["default", "acceptEdits", "plan"].includes(textAt(fields, "permission_mode") ?? ""),
  isProxyShut(project) {
    const path = join(project, LOCAL_SETTINGS);
    const settings: unknown = existsSync(path) && JSON.parse(readFileSync(path, "utf8").trim());
    const denied = valueAt(settings, DENIED_DOMAINS);
    return Array.isArray(denied) && denied.includes("*");
  },
  instructionFiles: (cwd) => [
    join(claudeHome(), "CLAUDE.md"),
    join(claudeHome(), "projects", projectOf(cwd).replace(/[^a-z\d]/gi, "-"), "memory/MEMORY.md"),
    ...upFrom(cwd)
      .filter((folder) => !isWithin(claudeHome(), folder) || folder === cwd)
      .flatMap((folder) =>
        ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"].map((name) => join(folder, name)),
      ),
  ],
  mentionsIn: (text) =>
    [...text.matchAll(/(?<![\w.+-])@(?:"([^"]+)"|((?:\\ |\S)+))/g)].flatMap(
      ([, quoted, bare = ""]) => {
        const name = (quoted ?? bare.replaceAll("\\ ", " ")).replace(/#.*/s, "");
        return [...new Set([name, name.replace(/\W+$/, "")])].filter(Boolean);
      },
    ),
  format(event, { deny, ask, input, note, replace }) {
    if (deny !== undefined) return denial(event, deny);
    // Never `allow`, which would skip the user's own permission prompt.
    const output = {
      ...(ask !== undefined && { permissionDecision: "ask", permissionDecisionReason: ask }),
      ...(input && { updatedInput: input }),
      ...(note !== undefined && { additionalContext: note }),
      ...(replace && { updatedToolOutput: replace.response }),
    };
    if (Object.keys(output).length === 0) return undefined;
    return { hookSpecificOutput: { hookEventName: event.name, ...output } };
  },
};
