import { homedir } from "node:os";
import { join } from "node:path";
import { claudeHome } from "../hosts/paths.ts";
import { quoted } from "../shell/quoted.ts";
import type { Setting } from "./edits/edit.ts";
import { handlerFor } from "./edits/hook-entries.ts";
import { valueAt } from "./edits/json-document.ts";
import { jsonEdit } from "./edits/json-edit.ts";
import { peek } from "./files.ts";
import { secretGlobs } from "./restricted.ts";
import type { HostSetup, Note, Site } from "./site.ts";

/** Not the shared file, as the hooks name paths on this machine. */
const SETTINGS = ".claude/settings.local.json";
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

function notesOn({ project }: Site): Note[] {
  const layers = [
    MANAGED,
    ...[SETTINGS, ".claude/settings.json"].map((name) => join(project, name)),
    join(claudeHome(), "settings.json"),
  ].map((file) => ({ file, settings: peek(file) }));
  /** The file that turns a setting on, unless one above it turns it off. */
  const turnedOnIn = (...path: string[]) => {
    const first = layers.find(({ settings }) => valueAt(settings, path) !== undefined);
    return first && valueAt(first.settings, path) === true ? [first.file] : [];
  };
  return [
    ...["disableAllHooks", "allowManagedHooksOnly"].flatMap((key) =>
      turnedOnIn(key).map((file): Note => {
        return { is: "problem", text: `Claude Code will skip the hooks: ${file} sets ${key}.` };
      }),
    ),
    ...turnedOnIn("sandbox", "enabled").map((file): Note => {
      const text =
        `${file} turns on Claude Code's own sandbox. Ours cannot start inside it, so commands ` +
        `will be refused. To use ours in this project, set sandbox.enabled to false in ${SETTINGS}.`;
      return { is: "warning", text };
    }),
  ];
}

export const claudeCode: HostSetup = {
  title: "Claude Code",
  program: "claude",
  editTool: "Edit",
  home: claudeHome,
  hooksFile: SETTINGS,
  install(site) {
    const path = join(site.project, SETTINGS);
    const handler = handlerFor("claude-code", site);
    const settings = site.shadow ? [] : settingsFor(site);
    const edit = jsonEdit(path, { events, handler, settings, readsBom: true });
    const summary = site.shadow
      ? ["hooks that only record their decisions"]
      : [
          "hooks that judge each prompt and tool call",
          "allow the sandbox's launcher; your own rules still judge each command",
          "deny edits of secret files, and commands inside skills: no hook sees those",
        ];
    return { targets: [{ path, edit, summary }], notes: notesOn(site) };
  },
  uninstall(project) {
    const path = join(project, SETTINGS);
    return [{ path, edit: jsonEdit(path), summary: ["our hooks and rules go"] }];
  },
  servers(project) {
    const user = peek(join(process.env.CLAUDE_CONFIG_DIR ?? homedir(), ".claude.json"));
    return [peek(join(project, ".mcp.json")), user, valueAt(user, ["projects", project])].flatMap(
      (config) => Object.keys(valueAt(config, ["mcpServers"]) ?? {}),
    );
  },
};
