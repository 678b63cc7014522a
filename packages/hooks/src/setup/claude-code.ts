import { homedir } from "node:os";
import { join } from "node:path";
import { DENIED_DOMAINS, LOCAL_SETTINGS } from "../hosts/claude-code.ts";
import { claudeHome, isWithin } from "../hosts/paths.ts";
import { quoted } from "../shell/quoted.ts";
import type { Setting } from "./edits/edit.ts";
import { handlerFor } from "./edits/hook-entries.ts";
import { valueAt } from "../event.ts";
import { jsonEdit } from "./edits/json-edit.ts";
import { peek } from "./files.ts";
import { type Access, profileOf } from "./profile.ts";
import { secretGlobs } from "./restricted.ts";
import type { HostSetup, Note, Site } from "./site.ts";

const MANAGED = "/etc/claude-code/managed-settings.json";

const events = [
  "SessionStart",
  "UserPromptSubmit",
  "UserPromptExpansion",
  "InstructionsLoaded",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
];

function settingsFor(site: Site): Setting[] {
  // It runs only what the hook has judged. The user's rules still judge the command after it.
  const launch = [...site.launcher, "shell", join(site.state, "runs/ID")].map(quoted).join(" ");
  const allowed = [`Bash(${launch.replace(/ID'?$/, "*")})`, "Bash(exit)"];
  // An edit that does not fit fails before any hook, and so tells what a file holds.
  const denied = secretGlobs(site).map((glob) => `Edit(/${glob})`);
  return [
    { path: ["disableSkillShellExecution"], value: true },
    ...allowed.map((item) => ({ path: ["permissions", "allow"], item })),
    ...denied.map((item) => ({ path: ["permissions", "deny"], item })),
  ];
}

/** The file that turns a setting on, unless one above it turns it off. */
function turnedOnIn(project: string, ...path: string[]): string | undefined {
  const first = [
    MANAGED,
    ...[LOCAL_SETTINGS, ".claude/settings.json"].map((name) => join(project, name)),
    join(claudeHome(), "settings.json"),
  ].find((file) => valueAt(peek(file), path) !== undefined);
  return first && valueAt(peek(first), path) === true ? first : undefined;
}

function skipped({ project }: Site): Note[] {
  return ["disableAllHooks", "allowManagedHooksOnly"].flatMap((key) => {
    const file = turnedOnIn(project, key);
    const text = `Claude Code will skip the hooks: ${file ?? ""} sets ${key}.`;
    return file ? [{ is: "problem", text }] : [];
  });
}

/** Ours cannot start inside Claude Code's own sandbox, so where that is on, it is narrowed. */
function ownSandbox(site: Site): { settings: Setting[]; notes: Note[] } {
  const file = turnedOnIn(site.project, "sandbox", "enabled");
  if (!file || !site.fence || site.shadow) return { settings: [], notes: [] };
  const profile = [...profileOf(site, site.fence)];
  const paths = (...kinds: Access[]) =>
    profile.flatMap(([path, access]) => (kinds.includes(access) ? path : []));
  const keys = [site.auditKey ?? [], site.storeKey ?? []].flat();
  const lists = {
    denyRead: [homedir(), site.state, ...keys, ...paths("deny")],
    allowRead: paths("read", "write").filter((path) =>
      [homedir(), site.state].some((folder) => isWithin(path, folder)),
    ),
    denyWrite: paths("read", "deny").filter((path) => isWithin(path, site.project)),
  };
  const settings = Object.entries(lists).flatMap(([key, items]) =>
    items.map((item) => ({ path: ["sandbox", "filesystem", key], item })),
  );
  const text =
    `${file} turns on Claude Code's own sandbox, and ours cannot start inside it. Commands run ` +
    "under that one, narrowed to the policy and with no network. Run set-up again when a secret " +
    `file is added. To use ours here, set sandbox.enabled to false in ${LOCAL_SETTINGS} and run set-up again.`;
  return {
    settings: [...settings, { path: DENIED_DOMAINS, item: "*" }],
    notes: [{ is: "warning", text }],
  };
}

export const claudeCode: HostSetup = {
  title: "Claude Code",
  program: "claude",
  editTool: "Edit",
  home: claudeHome,
  hooksFile: LOCAL_SETTINGS,
  install(site) {
    const path = join(site.project, LOCAL_SETTINGS);
    const handler = handlerFor("claude-code", site);
    const own = ownSandbox(site);
    const settings = site.shadow ? [] : [...settingsFor(site), ...own.settings];
    const edit = jsonEdit(path, { events, handler, settings, readsBom: true });
    const summary = site.shadow
      ? ["hooks that only record their decisions"]
      : [
          "hooks that judge each prompt and tool call",
          "allow the sandbox's launcher; your own rules still judge each command",
          "deny edits of secret files, and commands inside skills: no hook sees those",
        ];
    return { targets: [{ path, edit, summary }], notes: [...skipped(site), ...own.notes] };
  },
  uninstall(project) {
    const path = join(project, LOCAL_SETTINGS);
    return [{ path, edit: jsonEdit(path), summary: ["our hooks and rules go"] }];
  },
  servers(project) {
    const user = peek(join(process.env.CLAUDE_CONFIG_DIR ?? homedir(), ".claude.json"));
    return [peek(join(project, ".mcp.json")), user, valueAt(user, ["projects", project])].flatMap(
      (config) => Object.keys(valueAt(config, ["mcpServers"]) ?? {}),
    );
  },
};
