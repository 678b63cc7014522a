import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const near = (path: string, base = import.meta.url) => fileURLToPath(new URL(path, base));
/** The server behind every proxy. */
export const echo = [process.execPath, near("peers/echo-server.mjs")];
const root = near("../../../../");

/** Every call reads a restricted source and writes to a checked destination. */
const POLICY = `version: 1
sources:
  "doc:**": [display, "email:*@corp.example"]
tools:
  echo: { reads: "doc:{name}", writes: "email:{to}" }
`;

export function buildCommand(): void {
  console.error("Building the command. Unless it is cached, that takes a minute or more.");
  const build = ["run", "build", "--filter=@chaincaps/cli", "--output-logs=errors-only"];
  execFileSync(process.execPath, [join(root, "node_modules/turbo/bin/turbo"), ...build], {
    cwd: root,
    stdio: ["ignore", 2, 2],
    timeout: 600_000,
  });
}

/** Gives `work` the arguments of the built proxy: enforcing, with a new SQLite store and audit log. */
export async function withProxy<T>(
  work: (proxy: (...flags: string[]) => string[], env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "chaincaps-speed-"));
  const policy = join(folder, "policy.yaml");
  writeFileSync(policy, POLICY);
  const command = [join(root, "packages/cli/bin/chaincaps.js"), "proxy", "--policy", policy];
  const env = {
    ...process.env,
    CHAINCAPS_HOME: join(folder, "state"),
    CHAINCAPS_STORE: "",
    NODE_COMPILE_CACHE: undefined,
  };
  try {
    return await work((...flags) => [...command, ...flags, "--", ...echo], env);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
