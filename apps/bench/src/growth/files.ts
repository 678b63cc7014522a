// How the work on policies, host configs and logs grows.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { auditLog } from "@chaincaps/audit";
import { createGuard, parsePolicy } from "@chaincaps/core";
import { near } from "../speed/command.ts";
import { call, cpuOf, inFolder, type Job, policy, times } from "./job.ts";

const command = near("../../../../packages/cli/bin/chaincaps.js", import.meta.url);
const TELL_USAGE = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Runs the built command, and says what it used. */
function usageOf(folder: string, ...args: string[]): NodeJS.ResourceUsage {
  const flags = ["--import", TELL_USAGE];
  const { status, stderr, output } = spawnSync(process.execPath, [...flags, command, ...args], {
    cwd: folder,
    env: { HOME: folder, CHAINCAPS_HOME: join(folder, "state") },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`chaincaps ${args.join(" ")} failed: ${stderr}`);
  return JSON.parse(output[3] ?? "") as NodeJS.ResourceUsage;
}

function loadAliases(count: number): Promise<number> {
  const sources = Array.from({ length: count }, (_, at) => `  "doc:team-${at}/**": *inside`);
  const text = ["version: 1", "sources:", '  "doc:*": &inside [display]', ...sources].join("\n");
  return cpuOf(() => parsePolicy(text));
}

function wrap(count: number, folder: string): number {
  const servers = Array.from(
    { length: count },
    (_, at) => [`s${at}`, { command: "serve" }] as const,
  );
  const config = { mcpServers: Object.fromEntries(servers) };
  writeFileSync(join(folder, "mcp.json"), JSON.stringify(config, null, 2));
  writeFileSync(join(folder, "policy.json"), JSON.stringify(policy));
  const usage = usageOf(folder, "wrap", "--policy", "policy.json", "mcp.json");
  return (usage.userCPUTime + usage.systemCPUTime) / 1000;
}

async function report(lines: number, folder: string): Promise<number> {
  const guard = createGuard({ policy, onDecision: auditLog(join(folder, "audit.jsonl")) });
  await times(lines / 2, async (at) => {
    const chat = guard.conversation(`chat-${Math.floor(at / 50)}`);
    await call(chat, "doc", { id: `page-${at % 10}` });
    await call(chat, "mail", { to: "ann@corp.example" });
  });
  return usageOf(folder, "report", "-o", "report.html", "audit.jsonl").maxRSS / 1024;
}

export const fileJobs: Job[] = [
  { name: "CPU to load a policy with n YAML aliases", n: 500, unit: "ms", measure: loadAliases },
  {
    name: "CPU for `wrap` on n servers, its start included",
    n: 300,
    unit: "ms",
    measure: (n) => inFolder((folder) => wrap(n, folder)),
  },
  {
    name: "Peak memory of `report` on n lines, 100 to a chat",
    n: 100_000,
    unit: "MB",
    measure: (n) => inFolder((folder) => report(n, folder)),
  },
];
