import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Host } from "./host.ts";

const HOSTS = fileURLToPath(new URL("../../../../.tools/hosts", import.meta.url));

/** Gets the pinned version from npm, once, and returns the path of its program. */
export function install(host: Host): string {
  const folder = join(HOSTS, `${host.name}-${host.version}`);
  if (!existsSync(folder)) {
    mkdirSync(HOSTS, { recursive: true });
    // Renamed when whole, so that an interrupted install is not taken for a finished one.
    const partial = mkdtempSync(`${folder}-`);
    const args = ["--prefix", partial, "--no-audit", "--no-fund", "--ignore-scripts=false"];
    execFileSync("npm", ["install", ...args, `${host.package}@${host.version}`], {
      cwd: partial,
      stdio: ["ignore", 2, 2],
    });
    renameSync(partial, folder);
  }
  return join(folder, "node_modules", ".bin", host.program);
}
