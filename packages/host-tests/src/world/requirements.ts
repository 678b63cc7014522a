import { spawnSync } from "node:child_process";
import { AS_USER, SYSTEM_PATH, UNSHARE } from "./namespace.ts";

const PROGRAMS = ["unshare", "nsenter", "ip", "bwrap", "socat", "rg", "git", "curl", "openssl"];

function succeeds(...command: string[]): boolean {
  return spawnSync("env", command, { env: { PATH: SYSTEM_PATH }, stdio: "ignore" }).status === 0;
}

/** Why the hosts cannot be driven on this machine, if they cannot. */
export function whatIsLacking(): string | undefined {
  if (process.platform !== "linux") return "this is not Linux";
  const missing = PROGRAMS.filter((name) => !succeeds("sh", "-c", `command -v ${name}`));
  if (missing.length > 0) return `${missing.join(", ")} not installed`;
  if (!succeeds(...UNSHARE, ...AS_USER, "bwrap", "--ro-bind", "/", "/", "--unshare-all", "true"))
    return "this user may not create namespaces";
  return undefined;
}
