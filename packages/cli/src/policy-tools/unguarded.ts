// What `check` and `doctor` say about a server that is not behind the proxy.
import { existsSync } from "node:fs";
import type { Configured } from "./config-servers.ts";
import type { AnyFinding } from "./finding-lines.ts";

export const UNGUARDED = "unguarded-server";

/** A word for a command that the user may paste. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./\\-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function wrapCommand({ name, project, config }: Configured, policy: string): string {
  const only = [...(project ? ["--project", project] : []), "--server", name];
  return `\`${["chaincaps", "wrap", "--policy", policy, ...only, config.path].map(shellWord).join(" ")}\``;
}

export function unguardedFinding(entry: Configured, policy: string): AnyFinding {
  const { name, obstacle } = entry;
  const why = obstacle ? ` It cannot be wrapped: ${obstacle.reason}.` : "";
  const init = ["chaincaps", "init", "--config", entry.config.path, "-o", policy];
  const steps = [
    ...(existsSync(policy) ? [] : [`\`${init.map(shellWord).join(" ")}\``]),
    wrapCommand(entry, policy),
  ];
  return {
    code: UNGUARDED,
    severity: "warning",
    message: `The server ${name} is not wrapped, so its tools run unguarded.${why}`,
    fix: `${obstacle ? `${obstacle.remedy}, then run` : "Run"} ${steps.join(" and ")}.`,
    tool: name,
  };
}

/** A finding about a tool says what the guard would do with it, which no guard is there to do. */
export function ifUnguarded(finding: AnyFinding, servers: readonly string[]): AnyFinding {
  const server = servers.find((name) => finding.tool?.startsWith(`${name}/`));
  if (server === undefined) return finding;
  const message =
    finding.code === "no-manifest"
      ? `${finding.tool} runs unguarded, and has no manifest for when ${server} is wrapped.`
      : `Once ${server} is wrapped: ${finding.message}`;
  return { ...finding, message };
}
