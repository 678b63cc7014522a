// Codex runs each command in a sandbox of its own. Where ours starts inside it, it stays as it is.
// Elsewhere it is narrowed to the policy, so that the launcher can rely on it.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseSyntax } from "@chaincaps/mcp/client-config";
import { codexHome } from "../hosts/paths.ts";
import { findProgram, findSandbox, isolation } from "../shell/toolchain.ts";
import { ownToml } from "./edits/block-edit.ts";
import { valueAt } from "../event.ts";
import { peek, readText } from "./files.ts";
import { profileOf } from "./profile.ts";
import type { Note, Site } from "./site.ts";

export const CONFIG = ".codex/config.toml";
const PROFILE = "chaincaps";

/** The user's configs, the project's first, and without our lines. */
export function configLayers(project: string): unknown[] {
  const [own, home] = [join(project, CONFIG), codexHome()];
  const profiles = existsSync(home)
    ? readdirSync(home).filter((name) => name.endsWith(".config.toml"))
    : [];
  return [
    parseSyntax(ownToml(readText(own) ?? "", own), "toml", own).value,
    ...["config.toml", ...profiles].map((name) => peek(join(home, name))),
    peek("/etc/codex/config.toml"),
  ];
}

/** Each sandbox that the user's configs choose, the one that applies by default first. */
function chosenSandboxes(project: string): string[] {
  return configLayers(project)
    .flatMap((config) =>
      ["sandbox_mode", "default_permissions"].map((key) => valueAt(config, [key])),
    )
    .filter((name) => typeof name === "string");
}

/** Codex's sandbox is bubblewrap too, with no privileges left. */
function nests(bwrap: string): boolean {
  const root = ["--ro-bind", "/", "/"];
  const outer = [...root, ...isolation.whole, "--cap-drop", "ALL"];
  const inner = [bwrap, ...root, ...isolation.nested, "/bin/true"];
  return spawnSync(bwrap, [...outer, ...inner], { stdio: "ignore" }).status === 0;
}

export function sandboxSettings(site: Site): { pairs?: [string, string][]; notes?: Note[] } {
  const bwrap = findSandbox(site.project);
  const chosen = chosenSandboxes(site.project);
  const isOff = (name = "") => name.endsWith("danger-full-access");
  if (!bwrap || !site.fence || isOff(chosen[0]) || nests(bwrap)) return {};

  const cause = "Our sandbox cannot start inside Codex's here, as is usual for root.";
  // Ours would override it, and might allow more.
  const own = chosen.find((name) => !isOff(name) && !/^(workspace-write|:workspace)$/.test(name));
  if (own !== undefined) {
    const text =
      `${cause} Your choice of "${own}" stays, so a command runs only if that hides all that ` +
      "the policy hides, or if you let it out of Codex's sandbox.";
    return { notes: [{ is: "warning", text }] };
  }
  const text =
    `${cause} Commands run under Codex's alone, narrowed to the policy, where tests work but git ` +
    "commit, installs and dev servers do not. Run set-up again when a secret file is added. To " +
    "be rid of these limits, work as an ordinary user, or start codex with " +
    "`--sandbox danger-full-access`, which leaves the commands to our sandbox.";
  const programs = [findProgram("codex", site.project) ?? [], join(codexHome(), "packages")].flat();
  // Codex keeps .git closed, and this may allow no more than it did.
  const profile = profileOf(site, site.fence, { programs, closed: [".git"] });
  const entries = [[":minimal", "read"] as const, ...profile].map(
    ([path, access]): [string, string] => [
      `permissions.${PROFILE}.filesystem.${JSON.stringify(path)}`,
      access,
    ],
  );
  return {
    pairs: [["default_permissions", PROFILE], ...entries],
    notes: [{ is: "warning", text }],
  };
}
