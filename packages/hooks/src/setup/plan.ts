// What installing and undoing share. Nothing is written until a plan is applied.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { ChainCapsError, type PolicyOptions } from "@chaincaps/core";
import type { HostName } from "../hosts/host.ts";
import { isWithin, projectOf } from "../hosts/paths.ts";
import {
  carryOut,
  type FileChange,
  installStep,
  requireUnchanged,
  type Step,
  uninstallStep,
} from "./changes.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { blockEdit } from "./edits/block-edit.ts";
import { excludeFile } from "../shell/git.ts";
import { readReceipt, type Receipt, writeReceipt } from "./receipt.ts";
import type { HostSetup, Note, Site } from "./site.ts";

export interface SetupOptions extends Pick<Site, "state" | "launcher"> {
  /** The project, or a folder in its repository. */
  readonly folder: string;
  /** By default, those that are found. */
  readonly hosts?: readonly HostName[] | undefined;
  /** By default that of the last set-up, or else the project's `chaincaps.yaml`. */
  readonly policyFile?: string | undefined;
  readonly policyOptions?: PolicyOptions | undefined;
  readonly shadow?: boolean | undefined;
  /** The file with the audit log's key. By default that of the last set-up. */
  readonly auditKey?: string | undefined;
  /** The same for the keys that encrypt the store. */
  readonly storeKey?: string | undefined;
}

export interface SetupPlan {
  readonly project: string;
  readonly hosts: readonly HostName[];
  readonly changes: readonly FileChange[];
  readonly notes: readonly Note[];
  apply(): void;
}

export const hostSetups: Readonly<Record<HostName, HostSetup>> = {
  "claude-code": claudeCode,
  codex,
};

export const refusal = (message: string) => new ChainCapsError("invalid-input", message);

/** With its links resolved, as the hook has it, though it may not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

export function locate({ folder, ...options }: SetupOptions) {
  const [project, state] = [projectOf(resolve(folder)), realPath(resolve(options.state))];
  if (isWithin(realPath(homedir()), project))
    throw refusal(
      `${project} is your home folder, or holds it. Run this in a project with a repository of its own.`,
    );
  return { project, state, last: readReceipt(state, project) };
}

/** Keeps the hooks, whose paths are this machine's, out of commits. */
export function excludeSteps(project: string, hosts: readonly HostName[], last: Receipt): Step[] {
  const path = excludeFile(project);
  if (path === undefined) return [];
  const strip = blockEdit(path);
  if (hosts.length === 0)
    return [uninstallStep({ path, edit: strip, summary: ["our lines go"] }, last.files[path])];
  const files = hosts.flatMap((name) => hostSetups[name].uninstall(project)).map((one) => one.path);
  const lines = files.map((file) => file.slice(project.length).replaceAll("\\", "/"));
  const summary = ["keep those settings, which name paths on this machine, out of git"];
  return [installStep({ path, edit: blockEdit(path, lines), summary }, strip, last.files[path])];
}

export function planOf(
  { project, state, last }: ReturnType<typeof locate>,
  steps: readonly Step[],
  next: Omit<Receipt, "version" | "files">,
) {
  const files = {
    ...last.files,
    ...Object.fromEntries(steps.map((step) => [step.path, step.receipt])),
  };
  const save = () => writeReceipt(state, project, { ...last, ...next, files });
  return {
    project,
    changes: steps.filter(({ before, after }) => before !== after),
    apply() {
      requireUnchanged(steps);
      // Should a write fail halfway, there is a receipt for all that is in the files.
      if (next.hosts.length >= last.hosts.length) save();
      carryOut(steps);
      save();
      // Codex's sandbox shows only folders that exist.
      if (next.hosts.length > 0) mkdirSync(join(state, "runs"), { recursive: true, mode: 0o700 });
    },
  };
}
