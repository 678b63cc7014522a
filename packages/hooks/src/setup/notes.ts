// What the user should know about the project, whichever host runs in it.
import { join } from "node:path";
import { compiledOf } from "@chaincaps/core/engine";
import { isWithin } from "../hosts/paths.ts";
import { leftOut } from "../search.ts";
import { findSandbox } from "../shell/toolchain.ts";
import { committedFiles, trackedFiles } from "../shell/git.ts";
import { statOf } from "../shell/walk.ts";
import { restrictedOf } from "./restricted.ts";
import type { HostSetup, Note, Site } from "./site.ts";

function aboutShell({ project, fence, policyFile }: Site): string | undefined {
  if (!findSandbox(project)) {
    const remedy =
      process.platform === "linux"
        ? "Install bubblewrap, and allow it to make user namespaces."
        : "It needs Linux, or WSL 2, with bubblewrap.";
    return `No sandbox works here, so every shell command will ask you first. ${remedy}`;
  }
  if (fence?.writable.includes(project)) return undefined;
  return `Under ${policyFile}, no command can write in the project. Give the project's files a source whose budget has display and the project.`;
}

function aboutGit(site: Site): string | undefined {
  const { project } = site;
  const files = new Set([...trackedFiles(project), ...committedFiles(project)]);
  const held = restrictedOf(site, [...files]);
  if (held.length === 0) return undefined;
  return (
    `Git tracks, or has in its history, what the policy restricts: ${leftOut(held)}. So .git counts ` +
    "as such a file, and the agent's git commands will fail. If it holds no secret, give it the " +
    "project's budget in the policy. If it does, remove it from the history and replace the secret."
  );
}

function aboutServers({ project, policy }: Site, hosts: readonly HostSetup[]): string | undefined {
  const { servers, tools } = compiledOf(policy);
  const keys = [...tools.manifests.keys()];
  const isKnown = (name: string) =>
    servers.has(name) ||
    keys.some((key) => key.startsWith(`${name}/`) || key.startsWith(`mcp__${name}__`));
  const names = new Set(hosts.flatMap((host) => host.servers(project)));
  const unknown = [...names].filter((name) => !isKnown(name));
  if (unknown.length === 0) return undefined;
  return (
    `The policy has no manifests for these MCP servers, so their tools are denied: ${unknown.join(", ")}. ` +
    "Extend a pack for each, or draft manifests with `chaincaps init --config FILE` and copy them in."
  );
}

function aboutHookFiles({ project }: Site, hosts: readonly HostSetup[]): string | undefined {
  const tracked = trackedFiles(project);
  const shared = hosts.map(({ hooksFile }) => hooksFile).filter((file) => tracked.includes(file));
  if (shared.length === 0) return undefined;
  return `Git tracks ${shared.join(" and ")}. Do not commit our hooks: their paths are this machine's.`;
}

function aboutRepository({ project }: Site): string | undefined {
  const found = statOf(join(project, ".git"));
  if (!found)
    return "This is no git repository, so a host finds the hooks only if you start it in this very folder.";
  if (found.isDirectory()) return undefined;
  return "This is a linked worktree or a submodule. Its repository is outside the sandbox, so the agent's git commands will fail.";
}

function aboutLauncher({ launcher, project }: Site): string | undefined {
  const entry = launcher.at(-1) ?? "";
  if (/[\\/](_npx|dlx)[\\/]/.test(entry))
    return "This chaincaps is in a cache, and the host is blocked once that is cleared. Install it, and run set-up again.";
  if (!isWithin(entry, project)) return undefined;
  return "This chaincaps is inside the project, where no command may replace it, so `npm ci` will fail for the agent. Install it elsewhere to avoid that.";
}

export function notesOn(site: Site, hosts: readonly HostSetup[]): Note[] {
  return [aboutShell, aboutRepository, aboutGit, aboutServers, aboutHookFiles, aboutLauncher]
    .flatMap((about) => about(site, hosts) ?? [])
    .map((text) => ({ is: "warning", text }));
}
