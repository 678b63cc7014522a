import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hostNames } from "../hosts/host.ts";
import { type Step, uninstallStep } from "./changes.ts";
import { trackedFiles } from "../shell/git.ts";
import {
  excludeSteps,
  hostSetups,
  locate,
  planOf,
  type SetupOptions,
  type SetupPlan,
} from "./plan.ts";
import type { Receipt } from "./receipt.ts";

/** A draft goes too, unless the user has made it theirs by an edit or a commit. */
function draftSteps(project: string, { policyFile: path, files }: Receipt): Step[] {
  const draft = path === undefined ? undefined : files[path];
  if (!path || !draft || !existsSync(path) || readFileSync(path, "utf8") !== draft.written)
    return [];
  if (trackedFiles(project).some((file) => join(project, file) === path)) return [];
  const summary = ["the draft, which you have not changed"];
  return [
    { path, before: draft.written, after: undefined, summary, removesFolder: draft.madeFolder },
  ];
}

/**
 * Plans to take out all that set-up has put into a project.
 *
 * @example
 * planUndo({ folder: ".", state, launcher: [] }).apply();
 */
export function planUndo(options: SetupOptions): SetupPlan {
  const where = locate(options);
  const { project, last } = where;
  const hosts = options.hosts ?? hostNames;
  const left = last.hosts.filter((name) => !hosts.includes(name));
  const steps = [
    ...hosts
      .flatMap((name) => hostSetups[name].uninstall(project))
      .map((target) => uninstallStep(target, last.files[target.path])),
    ...excludeSteps(project, left, last),
    ...(left.length === 0 ? draftSteps(project, last) : []),
  ];
  const plan = planOf(where, steps, { hosts: left });
  const text =
    "The state directory has no receipt for this project, so only the hooks and marked lines are " +
    "known to be ours. Look for our permission rules in .claude/settings.local.json.";
  const isGuess =
    last.hosts.length === 0 && plan.changes.some(({ path }) => path.endsWith(".local.json"));
  return { ...plan, hosts, notes: isGuess ? [{ is: "warning", text }] : [] };
}
