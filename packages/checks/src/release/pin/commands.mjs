import { commands } from "../../../../cli/src/command-table.ts";

/** What each command accepts, without its prose. */
export async function pinCommands() {
  const pinned = {};
  for (const [name, entry] of commands) {
    const { options, positionals = { min: 0, max: 0 } } = (await entry.load()).command;
    const flags = Object.entries(options).map(([flag, { type, short, multiple, required }]) => [
      flag,
      { type, short, multiple, required },
    ]);
    const { min, max = "any" } = positionals;
    pinned[name] = { min, max, flags: Object.fromEntries(flags) };
  }
  return { "commands.json": pinned };
}
