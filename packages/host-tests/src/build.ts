import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** A host starts the hook several times for each call, and a build starts much sooner than the source. */
export function buildCommand(): void {
  const args = ["turbo", "run", "build", "--filter=@chaincaps/cli", "--output-logs=errors-only"];
  const cwd = fileURLToPath(new URL("../../..", import.meta.url));
  execFileSync("npx", args, { cwd, encoding: "utf8", stdio: "pipe" });
}
