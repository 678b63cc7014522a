import type { Command } from "./command.ts";

export interface Entry {
  readonly summary: string;
  /** Commands load on demand, so that the proxy starts without the code of the others. */
  load(): Promise<{ command: Command }>;
}

const entry = (summary: string, load: Entry["load"]): Entry => ({ summary, load });

/** Every command, under the heading that it has in the help. */
// prettier-ignore
export const commandGroups: Record<string, Record<string, Entry>> = {
  "Guard MCP servers": {
    proxy: entry("Run an MCP server behind the guard", () => import("./commands/proxy.ts")),
    wrap: entry("Put the proxy in front of the servers in a host's config", () => import("./commands/wrap.ts")),
    unwrap: entry("Take the proxy out of a host's config", () => import("./commands/unwrap.ts")),
    login: entry("Sign in to a remote server that uses OAuth", () => import("./commands/login.ts")),
    doctor: entry("Say what is really guarded here, and how to guard the rest", () => import("./commands/doctor.ts")),
  },
  "Guard a coding host": {
    setup: entry("Guard Claude Code or Codex in this project", () => import("./commands/setup.ts")),
    hook: entry("Judge one event of Claude Code or Codex", () => import("./commands/hook.ts")),
    shell: entry("Run a command that the hook has judged, in its sandbox", () => import("./commands/shell.ts")),
  },
  "Write and test a policy": {
    init: entry("Print a draft policy for a catalog of tools", () => import("./commands/init.ts")),
    check: entry("Find mistakes and open paths in a policy", () => import("./commands/check.ts")),
    replay: entry("Run recorded or invented calls against a policy", () => import("./commands/replay.ts")),
    explain: entry("Say why a call is allowed or denied", () => import("./commands/explain.ts")),
    diff: entry("Show what a change of policy allows and forbids", () => import("./commands/diff.ts")),
    schema: entry("Print the JSON Schema of a policy, for editors", () => import("./commands/schema.ts")),
  },
  "See and clear state": {
    status: entry("Show what a conversation has read and what it may still do", () => import("./commands/status.ts")),
    reset: entry("Clear a conversation's budget", () => import("./commands/reset.ts")),
    labels: entry("List the labels on files and other storage", () => import("./commands/labels.ts")),
    forget: entry("Clear the label on a resource, or all beneath a folder", () => import("./commands/forget.ts")),
    prune: entry("Remove the conversations that have long been idle", () => import("./commands/prune.ts")),
    "rotate-key": entry("Encrypt what is stored with the newest key", () => import("./commands/rotate-key.ts")),
    store: entry("Check the store and show its identity, or start afresh after a loss", () => import("./commands/store.ts")),
  },
  "Answer what is waiting": {
    approvals: entry("List the calls that wait for a person", () => import("./commands/approvals.ts")),
    approve: entry("Let a waiting call run", () => import("./commands/approve.ts")),
    deny: entry("Refuse a waiting call", () => import("./commands/deny.ts")),
    definitions: entry("List the tools that are denied because they changed", () => import("./commands/definitions.ts")),
    accept: entry("Accept a tool's changed definition", () => import("./commands/accept.ts")),
  },
  "Audit": {
    log: entry("Read, filter, verify and summarise the audit log", () => import("./commands/log.ts")),
    report: entry("Turn the audit log into one HTML file with lineage graphs", () => import("./commands/report.ts")),
  },
};

/** These lift a restriction, or change what guards the agent. */
export const forPeople: ReadonlySet<string> = new Set([
  "reset",
  "forget",
  "prune",
  "rotate-key",
  "store",
  "approve",
  "accept",
  "wrap",
  "unwrap",
  "login",
  "setup",
]);

export const commands: ReadonlyMap<string, Entry> = new Map(
  Object.values(commandGroups).flatMap((group) => Object.entries(group)),
);
