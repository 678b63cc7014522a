import { join } from "node:path";
import { codexHome } from "../hosts/paths.ts";
import { CONFIG, configLayers, sandboxSettings } from "./codex-sandbox.ts";
import { blockEdit, tomlEdit } from "./edits/block-edit.ts";
import { handlerFor } from "./edits/hook-entries.ts";
import { valueAt } from "../event.ts";
import { jsonEdit } from "./edits/json-edit.ts";
import type { HostSetup } from "./site.ts";

const HOOKS = ".codex/hooks.json";

export const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"];

export const codex: HostSetup = {
  title: "Codex",
  program: "codex",
  editTool: "apply_patch",
  home: codexHome,
  hooksFile: HOOKS,
  install(site) {
    const [hooks, config] = [join(site.project, HOOKS), join(site.project, CONFIG)];
    const handler = handlerFor("codex", site);
    const { pairs = [], notes = [] } = site.shadow ? {} : sandboxSettings(site);
    const search = site.shadow ? [] : [["web_search", "disabled"] as const];
    const targets = [
      {
        path: hooks,
        edit: jsonEdit(hooks, { events, handler, settings: [], readsBom: false }),
        summary: [
          site.shadow
            ? "hooks that only record their decisions"
            : "hooks that judge each prompt and tool call",
        ],
      },
      {
        path: config,
        edit: tomlEdit(config, [...search, ...pairs]),
        summary: [
          site.shadow ? "our lines go" : "turn off the hosted web search, which no hook sees",
          ...(pairs.length > 0 ? ["narrow Codex's own sandbox to what the policy shows"] : []),
        ],
      },
    ];
    return { targets, notes };
  },
  uninstall(project) {
    const [hooks, config] = [join(project, HOOKS), join(project, CONFIG)];
    return [
      { path: hooks, edit: jsonEdit(hooks), summary: ["our hooks go"] },
      { path: config, edit: blockEdit(config), summary: ["our lines go"] },
    ];
  },
  servers: (project) =>
    configLayers(project).flatMap((config) => Object.keys(valueAt(config, ["mcp_servers"]) ?? {})),
};
