import { visible } from "@chaincaps/core";
import type { Rewrite } from "@chaincaps/mcp/client-config";
import type { ExitCode, Options } from "../command.ts";
import { columns, print, style } from "../output.ts";

export const rewriteOptions = {
  server: { type: "string", value: "NAME", multiple: true, help: "Only this server" },
  project: {
    type: "string",
    value: "FOLDER",
    help: "Only this project's servers, in ~/.claude.json",
  },
  "dry-run": { type: "boolean", help: "Show the change, and write nothing" },
} as const satisfies Options;

export function changedLines(before: string, after: string): string[] {
  const only = (text: string, other: string) => {
    const shared = new Set(other.split(/\r?\n/));
    return text
      .split(/\r?\n/)
      .filter((line) => !shared.has(line))
      .map((line) => visible(line.trim()));
  };
  return [
    ...only(before, after).map((line) => style("red", `- ${line}`)),
    ...only(after, before).map((line) => style("green", `+ ${line}`)),
  ];
}

/** Prints what happened to each server. One that was skipped is a finding. */
export function report({ servers, before, after, backup }: Rewrite, dryRun: boolean): ExitCode {
  const rows = servers.map(({ name, project, outcome, note }) => [
    visible(project ? `${name} (${project})` : name),
    note ? `${outcome}: ${visible(note)}` : outcome,
  ]);
  print(...(rows.length ? columns(rows) : ["The config has no servers."]));
  if (dryRun && after !== before) print("", ...changedLines(before, after));
  const done = backup && `The old file is ${visible(backup)}. Restart the host to use the new one.`;
  print("", done ?? (dryRun ? "This was a dry run: nothing was written." : "Nothing was changed."));
  return servers.some(({ outcome }) => outcome === "skipped") ? 1 : 0;
}
