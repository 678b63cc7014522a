// Builds the command and the libraries when this repository is installed from git.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { publishedPackages } from "./workspaces.mjs";

// `npx chaincaps` in a checkout runs this too, and needs no build.
if (process.env.npm_command === "exec") process.exit(0);

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
for (const { directory } of publishedPackages()) {
  const args = [tsc, "-p", "tsconfig.build.json", "--noCheck"];
  execFileSync(process.execPath, args, { cwd: directory, stdio: ["ignore", 2, 2] });
  const bundle = join(directory, "bundle.mjs");
  if (existsSync(bundle)) await import(pathToFileURL(bundle).href);
}
await import("./entries.mjs");
