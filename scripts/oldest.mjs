// Runs the contract suites on the lower bounds of the adapters' peer ranges.
// Copies of the adapters and drivers sit beside those versions, so Node finds them first, and finds
// every other package in the workspace above.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readManifest, root } from "./workspaces.mjs";

const adapters = ["ai-sdk", "langchain", "mastra"];
const home = join(root, ".tools", "oldest");

const oldest = Object.fromEntries(
  adapters
    .map((name) => readManifest(join(root, "packages", name)))
    .flatMap(({ peerDependencies, peerDependenciesMeta }) =>
      Object.entries(peerDependencies).filter(([name]) => !peerDependenciesMeta?.[name]?.optional),
    )
    .map(([name, range]) => {
      assert.match(range, /^\^\d+\.\d+\.\d+$/, `The peer range of ${name} must be ^x.y.z.`);
      return [name, range.slice(1)];
    }),
);
// Later releases of the first three need a later core. Schemas must share one `zod`.
const companions = {
  "@langchain/langgraph-checkpoint": "1.0.0",
  "@langchain/openai": "1.2.10",
  "@mastra/memory": "1.31.0",
  zod: readManifest(join(root, "node_modules", "zod")).version,
};

rmSync(home, { recursive: true, force: true });
mkdirSync(home, { recursive: true });
const workspaces = [...adapters, "drivers"].map((name) => {
  const [from, to] = [root, home].map((base) => join(base, "packages", name));
  cpSync(join(from, "src"), join(to, "src"), { recursive: true });
  // Without its dependencies, for which npm would ask the registry.
  const { name: id, type, exports } = readManifest(from);
  writeFileSync(join(to, "package.json"), JSON.stringify({ name: id, type, exports }));
  return `packages/${name}`;
});
const dependencies = { ...oldest, ...companions };
writeFileSync(join(home, "package.json"), JSON.stringify({ workspaces, dependencies }));
execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], {
  cwd: home,
  stdio: "inherit",
  shell: process.platform === "win32",
});

const log = join(home, "loaded.log");
const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
const config = ["--config", join(root, "vitest.shared.ts"), "--root", ".", "--silent=passed-only"];
const logger = import.meta.resolve("./log-packages.mjs");
const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --import=${logger}`;
const tests = {
  mastra: ["src/any-version.test.ts"],
  drivers: adapters.map((name) => `src/${name}/contract.test.ts`),
};
for (const [name, files] of Object.entries(tests)) {
  execFileSync(process.execPath, [vitest, "run", ...config, ...files], {
    cwd: join(home, "packages", name),
    stdio: "inherit",
    env: { ...process.env, NODE_OPTIONS, CHAINCAPS_PACKAGE_LOG: log },
  });
}

const loaded = readFileSync(log, "utf8")
  .trim()
  .split("\n")
  .map((directory) => readManifest(directory))
  .filter(({ name }) => name in oldest)
  .map(({ name, version }) => `${name}@${version}`);
const wanted = Object.entries(oldest).map(([name, version]) => `${name}@${version}`);
assert.deepEqual(new Set(loaded), new Set(wanted));
console.log(`The suites loaded ${wanted.join(", ")}, and no other version of these.`);
