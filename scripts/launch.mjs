// Runs an npm script on a Node that is new enough, with dependencies in place.
// It imports nothing but Node itself, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const windows = process.platform === "win32";
const toolsNode = join(root, ".tools", "node");
const toolsBin = windows ? toolsNode : join(toolsNode, "bin");

const env = {
  ...process.env,
  // Tests and demos start many processes, which would each strip the types of the same source.
  NODE_COMPILE_CACHE: join(root, "node_modules", ".cache", "node"),
  DO_NOT_TRACK: "1",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  MASTRA_TELEMETRY_DISABLED: "1",
  MASTRA_OFFLINE: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  DENO_NO_UPDATE_CHECK: "1",
  npm_config_update_notifier: "false",
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

// 22.18 is the first release that runs TypeScript without a flag.
function isNewEnough(version) {
  const [major, minor] = version.replace(/^v/, "").split(".").map(Number);
  return major >= 24 || (major === 22 && minor >= 18);
}

// Set-up talks on standard error, so that a script's own output can be piped.
function setUp(command, args) {
  const stdio = ["ignore", 2, 2];
  return spawnSync(command, args, { cwd: root, env, stdio, shell: windows }).status === 0;
}

function hasToolsNode() {
  const found = spawnSync(join(toolsBin, "node"), ["--version"], { encoding: "utf8" });
  return found.status === 0 && isNewEnough(found.stdout);
}

function findNodeDirectory() {
  if (isNewEnough(process.version)) return dirname(process.execPath);
  if (hasToolsNode()) return toolsBin;
  console.error(`Node ${process.version} is too old. Getting Node 24 into .tools/node ...`);
  const channel = ["--override-channels", "-c", "conda-forge"];
  setUp("micromamba", ["create", "-y", "-q", "-p", toolsNode, ...channel, "nodejs=24"]);
  if (hasToolsNode()) return toolsBin;
  return fail(
    "Could not get Node 24 with micromamba. Install one of these and run the command again:\n" +
      "  - Node 24, or 22.18 or later: https://nodejs.org/en/download\n" +
      "  - micromamba: https://mamba.readthedocs.io",
  );
}

function installDependencies() {
  const stampFile = join(root, "node_modules", ".lockfile-hash");
  const lockfile = readFileSync(join(root, "package-lock.json"));
  const hash = createHash("sha256").update(lockfile).digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === hash) return;
  console.error("Installing dependencies ...");
  if (!setUp("npm", ["ci", "--ignore-scripts", "--include=dev"]))
    fail("`npm ci` failed; see above.");
  writeFileSync(stampFile, hash);
}

const pathKey = Object.keys(env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
env[pathKey] = findNodeDirectory() + delimiter + (env[pathKey] ?? "");
installDependencies();

const [script, ...args] = process.argv.slice(2);
const { status } = spawnSync("npm", ["run", "--silent", script, "--", ...args], {
  cwd: root,
  env: { ...env, CHAINCAPS_CALLER_DIRECTORY: process.env.INIT_CWD ?? process.cwd() },
  stdio: "inherit",
  shell: windows,
});
process.exit(status ?? 1);
