// Writes a tarball of each built package to release/, and one of the root, which holds them all.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import "./entries.mjs";
import { publishedPackages, root } from "./workspaces.mjs";

const release = join(root, "release");
const packages = publishedPackages();
const licences = packages.map(({ directory }) => join(directory, "LICENSE"));
rmSync(release, { recursive: true, force: true });
mkdirSync(release);
try {
  for (const licence of licences) copyFileSync(join(root, "LICENSE"), licence);
  const workspaces = packages.flatMap(({ name }) => ["-w", name]);
  const flags = ["--loglevel=error", "--ignore-scripts", "--include-workspace-root"];
  const args = ["pack", ...flags, "--pack-destination", "release", ...workspaces];
  execFileSync("npm", args, { cwd: root, stdio: "inherit", shell: process.platform === "win32" });
} finally {
  for (const licence of licences) rmSync(licence, { force: true });
}
