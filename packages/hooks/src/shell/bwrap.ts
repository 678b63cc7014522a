// A plan as bubblewrap's arguments.
import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { isWithin, upFrom } from "../hosts/paths.ts";
import type { Plan } from "./ticket.ts";

/** Where the launcher's own files are inside the sandbox. */
export const OURS = "/run/chaincaps";
const SCRATCH = "/scratch";

/** Any other variable may hold a key. */
const harmless =
  /^(PATH|TMPDIR|LANG|LANGUAGE|LC_\w+|TERM|COLORTERM|NO_COLOR|FORCE_COLOR|TZ|USER|LOGNAME|CI|NODE_ENV|NODE_EXTRA_CA_CERTS|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|GOPATH|CARGO_HOME|RUSTUP_HOME|PYENV_ROOT|NVM_DIR|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|GIT_(PAGER|EDITOR)|PAGER)$/;

export function bareEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => harmless.test(name));
  return {
    ...Object.fromEntries(kept),
    HOME: homedir(),
    CHAINCAPS_AGENT_SHELL: "1",
    // Or `git status` would write to the repository, and so label it.
    GIT_OPTIONAL_LOCKS: "0",
  };
}

export function environmentOf(): NodeJS.ProcessEnv {
  return {
    ...bareEnvironment(),
    TMPDIR: `${SCRATCH}/tmp`,
    XDG_CACHE_HOME: `${SCRATCH}/cache`,
    npm_config_cache: `${SCRATCH}/cache/npm`,
    npm_config_update_notifier: "false",
    // A hidden file looks empty, and must not be committed so.
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "core.excludesFile",
    GIT_CONFIG_VALUE_0: `${OURS}/excludes`,
  };
}

function writeOwnFiles({ project, hidden }: Plan, ours: string): void {
  const patterns = hidden
    .filter((path) => isWithin(path, project))
    .map((path) => `/${relative(project, path).replace(/[^\w/.-]/gu, "\\$&")}`);
  writeFileSync(join(ours, "excludes"), patterns.join("\n"));
  writeFileSync(join(ours, "empty"), "");
}

/** `ours` is a new folder, which the sandbox gets to read as {@link OURS}. */
export function mountsOf(plan: Plan, ours: string): string[] {
  const { sees, writable, toolchain, scratch = join(ours, "..", "scratch") } = plan;
  writeOwnFiles(plan, ours);
  // A command can put links in its scratch folder, so nothing is mounted from or beneath its parts.
  const [tmp, cache] = [join(scratch, "tmp"), join(scratch, "cache")];
  for (const folder of [tmp, cache]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const usesTmp = [...sees, ...toolchain, homedir()].some((path) => isWithin(path, "/tmp"));

  const isSeen = (path: string) => sees.some((folder) => isWithin(path, folder));
  const hidden = plan.hidden.filter((path) => existsSync(path) && isSeen(path));
  const readOnly = plan.readOnly
    .filter((path) => existsSync(path) && realpathSync(path) === path)
    .filter((path) => isSeen(path) && !hidden.some((cover) => isWithin(path, cover)));
  const isOpen = (path: string) =>
    writable.some((folder) => isWithin(path, folder)) &&
    !readOnly.some((one) => isWithin(path, one));
  // A folder that is a mount cannot be moved away with what we protect in it.
  const pinned = [...hidden, ...readOnly].flatMap((path) => upFrom(dirname(path))).filter(isOpen);
  const outerFirst = (paths: readonly string[]) =>
    [...new Set(paths)].sort((a, b) => a.length - b.length);
  const links = outerFirst(toolchain)
    .map((path) => [realpathSync(path), path] as const)
    .filter(([real, path]) => real !== path && isSeen(real) && !isSeen(path))
    .filter(
      ([, path], _, all) => !all.some(([, other]) => other !== path && isWithin(path, other)),
    );
  const mask = (path: string) =>
    statSync(path).isDirectory()
      ? ["--tmpfs", path, "--remount-ro", path]
      : ["--ro-bind", join(ours, "empty"), path];

  return [
    ...["--cap-drop", "ALL", "--die-with-parent", "--new-session"],
    ...["--dev", "/dev", "--ro-bind", ours, OURS],
    ...[tmp, cache].flatMap((folder) => ["--bind", folder, `${SCRATCH}/${basename(folder)}`]),
    ...(usesTmp ? ["--tmpfs", "/tmp"] : ["--bind", tmp, "/tmp"]),
    ...(homedir() === "/" ? [] : ["--tmpfs", homedir()]),
    ...outerFirst(sees).flatMap((path) => ["--ro-bind", path, path]),
    ...links.flatMap((link) => ["--symlink", ...link]),
    ...outerFirst([...writable, ...pinned].filter(isOpen)).flatMap((path) => [
      "--bind",
      path,
      path,
    ]),
    ...outerFirst(readOnly).flatMap((path) => ["--ro-bind", path, path]),
    ...hidden.flatMap(mask),
    ...["--remount-ro", "/"],
  ];
}
