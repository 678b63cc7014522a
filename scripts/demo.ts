// Plays the demos that are named, or all four, each in a process of its own.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const demos = ["mcp", "langchain", "ai-sdk", "mastra"];
/** Played only by name, as each installs its host and needs Linux. */
const hosts = ["claude-code", "codex"];
const args = process.argv.slice(2);
const chat = args.includes("--chat");
const named = args.filter((arg) => arg !== "--chat");

if (named.some((name) => ![...demos, ...hosts].includes(name))) {
  const help = args.includes("--help");
  console[help ? "log" : "error"](
    `Usage: npm run demo [-- [${demos.join("|")}] [--chat] | ${hosts.join("|")}]`,
  );
  process.exit(help ? 0 : 2);
}

const chosen = named.length > 0 ? named : demos.slice(0, chat ? 1 : undefined);
for (const [index, name] of chosen.entries()) {
  if (index > 0) console.log(`\n${"-".repeat(80)}\n`);
  const [path, ...flags] = hosts.includes(name)
    ? ["packages/host-tests/src/demo.ts", name]
    : [`apps/demo-${name}/src/main.ts`, ...(chat ? ["--chat"] : [])];
  const main = fileURLToPath(new URL(`../${path}`, import.meta.url));
  const command = [...process.execArgv, main, ...flags];
  const { status } = spawnSync(process.execPath, command, { stdio: "inherit" });
  if (status !== 0) process.exitCode = status ?? 1;
}
