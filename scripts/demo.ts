// Plays the demos that are named, or all four, each in a process of its own.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const demos = ["mcp", "langchain", "ai-sdk", "mastra"];
const args = process.argv.slice(2);
const chat = args.includes("--chat");
const named = args.filter((arg) => arg !== "--chat");

if (named.some((name) => !demos.includes(name))) {
  const help = args.includes("--help");
  console[help ? "log" : "error"](`Usage: npm run demo [-- [${demos.join("|")}] [--chat]]`);
  process.exit(help ? 0 : 2);
}

const chosen = named.length > 0 ? named : demos.slice(0, chat ? 1 : undefined);
for (const [index, name] of chosen.entries()) {
  if (index > 0) console.log(`\n${"-".repeat(80)}\n`);
  const main = fileURLToPath(new URL(`../apps/demo-${name}/src/main.ts`, import.meta.url));
  const command = [...process.execArgv, main, ...(chat ? ["--chat"] : [])];
  const { status } = spawnSync(process.execPath, command, { stdio: "inherit" });
  if (status !== 0) process.exitCode = status ?? 1;
}
