// Pins this checkout as a release. Build it first, and then, from the root:
//
//   scripts/with-databases.sh npm run pin -w packages/checks -- NAME
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { auditLog, verifyAuditLog } from "@chaincaps/audit";
import { root } from "../../../../../scripts/workspaces.mjs";
import { databases } from "../databases.test-helpers.ts";
import { pinned } from "../releases.test-helpers.ts";
import { pinCommands } from "./commands.mjs";
import { pinExports } from "./exports.mjs";
import { pinHost } from "./host.mjs";
import { writeState } from "./state.mjs";

const target = join(pinned, process.argv[2] ?? "");
if (existsSync(target))
  throw new Error("Give a new name: a pinned release is never written again.");

const input = (name) => join(import.meta.dirname, "inputs", name);
const policy = readFileSync(input("policy.yaml"), "utf8");
const scratch = mkdtempSync(join(tmpdir(), "chaincaps-"));
const log = join(scratch, "audit.jsonl");
const files = { ...pinExports(), ...(await pinCommands()), ...(await pinHost(input)) };

const kept = (files["kept.json"] = {});
for (const { file, start } of databases) {
  const database = await start();
  try {
    // The log of one run is enough.
    const onDecision = existsSync(log) ? [] : auditLog(log);
    kept[file] = await writeState(policy, { store: database.store(), onDecision });
    files[file] = await database.dump();
  } finally {
    await database.stop();
  }
}
const { records, chains } = verifyAuditLog(log);
kept["audit.jsonl"] = { records, heads: chains.map(({ head }) => head) };
files["audit.jsonl"] = readFileSync(log, "utf8");
rmSync(scratch, { recursive: true });

const leaked = [root, scratch].find((path) => JSON.stringify(files).includes(path));
if (leaked) throw new Error(`A fixture would hold the path ${leaked}.`);
cpSync(input(""), target, { recursive: true });
for (const [name, content] of Object.entries(files)) {
  const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
  writeFileSync(join(target, name), text);
}
