// The programs and libraries that a command sees beside its project.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, normalize } from "node:path";
import { isWithin } from "../hosts/paths.ts";

const system = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** Not all of /etc, which holds passwords and keys. */
const inEtc =
  /^(ld\.so\..*|alternatives|ca-certificates.*|passwd|group|hosts|nsswitch\.conf|localtime|timezone|os-release|debian_version|gitconfig|fonts|protocols|services|mime\.types|terminfo|python.*|java.*|perl|maven|chromium.*)$/;
const certificates = ["ssl/certs", "ssl/openssl.cnf", "pki/ca-trust", "pki/tls/certs"];

/** Those of `PATH` that no command in this project can have written. */
function programFolders(project: string): string[] {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => normalize(`${folder}/.`))
    .filter((folder) => !isWithin(folder, project) && !isWithin(homedir(), folder));
}

export function findProgram(name: string, project: string): string | undefined {
  return ["/usr/bin", ...programFolders(project)]
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export function toolchainOf(project: string): string[] {
  const withLibraries = (folder: string) =>
    basename(folder) === "bin"
      ? ["bin", "lib", "libexec", "include"].map((name) => join(dirname(folder), name))
      : [folder];
  const etc = [...readdirSync("/etc").filter((name) => inEtc.test(name)), ...certificates];
  const all = [
    ...system,
    ...etc.map((name) => `/etc/${name}`),
    ...[dirname(process.execPath), ...programFolders(project)].flatMap(withLibraries),
    ...[".gitconfig", ".config/git/config", ".config/git/ignore"].map((name) =>
      join(homedir(), name),
    ),
    ...(process.env.NODE_EXTRA_CA_CERTS?.startsWith("/") ? [process.env.NODE_EXTRA_CA_CERTS] : []),
  ];
  return [...new Set(all)].filter((path) => existsSync(path));
}

export const isolation = {
  whole: ["--unshare-all", "--proc", "/proc"],
  /** Inside a host's sandbox that has no network, where neither a network nor /proc can be made anew. */
  nested: ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--ro-bind", "/proc", "/proc"],
};

/** The bubblewrap that can start such a sandbox here, if there is one. */
export function findSandbox(project: string, kind = isolation.whole): string | undefined {
  const program = process.platform === "linux" ? findProgram("bwrap", project) : undefined;
  const trial = ["--ro-bind", "/", "/", ...kind, "/bin/true"];
  return program && spawnSync(program, trial, { stdio: "ignore" }).status === 0
    ? program
    : undefined;
}
