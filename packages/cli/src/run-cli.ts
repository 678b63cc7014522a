import { readFileSync } from "node:fs";
import { commands, forPeople } from "./command-table.ts";
import { UsageError } from "./command.ts";
import { print, tolerateClosedPipes, warn } from "./output.ts";
import { parseArguments } from "./parse-arguments.ts";

/** Runs one command line, and returns its exit code. */
export async function runCli(argv: string[]): Promise<number> {
  tolerateClosedPipes();
  try {
    return await dispatch(argv);
  } catch (error) {
    await report(error);
    return 2;
  }
}

async function dispatch([name, ...args]: string[]): Promise<number> {
  if (name === "--version" || name === "-v") {
    const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
    print((JSON.parse(manifest) as { version: string }).version);
    return 0;
  }
  if (name === "help" && args[0]) return dispatch([args[0], "--help"]);
  if (name === undefined || ["help", "--help", "-h"].includes(name)) {
    const help = (await import("./help.ts")).mainHelp();
    if (name === undefined) throw new UsageError(`a command is required.\n\n${help}`);
    print(help);
    return 0;
  }

  const entry = commands.get(name);
  if (!entry) {
    const names = [...commands.keys()].join(", ");
    throw new UsageError(`unknown command ${JSON.stringify(name)}. The commands are: ${names}.`);
  }
  // This only explains. What protects the state and the settings is the sandbox.
  if (process.env.CHAINCAPS_AGENT_SHELL && forPeople.has(name))
    throw new UsageError(
      `${name} is for a person, in a terminal of their own. Nothing was changed.`,
    );
  const { command } = await entry.load();
  let parsed;
  try {
    parsed = parseArguments(command, args);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`${error.message}\nUsage: chaincaps ${name} ${command.usage}`);
  }
  if (parsed !== "help") return command.run(parsed.values, parsed.positionals);
  print((await import("./help.ts")).commandHelp(name, entry.summary, command));
  return 0;
}

async function report(error: unknown): Promise<void> {
  const { isChainCapsError, visible } = await import("@chaincaps/core");
  const safe = (text: string) => text.split("\n").map(visible).join("\n");
  if (isChainCapsError(error) && error.code === "invalid-policy") {
    // Diagnostics start with their file and line, which editors turn into links.
    process.stderr.write(`${safe(error.message)}\n`);
  } else if (!(error instanceof Error)) warn(safe(String(error)));
  else if (error instanceof UsageError || isChainCapsError(error) || "syscall" in error) {
    warn(safe(error.message));
  } else warn(`unexpected error: ${safe(error.stack ?? error.message)}`);
}
