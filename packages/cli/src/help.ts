import { commandGroups } from "./command-table.ts";
import type { Command } from "./command.ts";
import { columns, style } from "./output.ts";

const section = (title: string, lines: readonly string[]) =>
  [style("bold", title), ...lines.map((line) => `  ${line}`)].join("\n");

export function mainHelp(): string {
  const groups = Object.entries(commandGroups).map(([title, group]) =>
    section(
      title,
      Object.entries(group).map(([name, { summary }]) => name.padEnd(13) + summary),
    ),
  );
  return [
    "ChainCaps stops tool-using agents from leaking data.",
    "Usage: chaincaps COMMAND [OPTIONS]",
    ...groups,
    "Run `chaincaps COMMAND --help` for its options and examples.\n" +
      "Exit codes: 0 fine, 1 findings, 2 bad usage or input.",
  ].join("\n\n");
}

export function commandHelp(name: string, summary: string, command: Command): string {
  const options = Object.entries(command.options).map(([long, option]) => [
    (option.short ? `-${option.short}, ` : "") +
      `--${long}` +
      (option.type === "string" ? ` ${option.value ?? "VALUE"}` : ""),
    option.help,
  ]);
  return [
    `Usage: chaincaps ${name} ${command.usage}`,
    `${summary}.`,
    ...(command.description ? [command.description] : []),
    section("Options", columns([...options, ["-h, --help", "Show this help"]])),
    section("Examples", command.examples),
  ].join("\n\n");
}
