import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { loadPolicy, parsePolicy } from "@chaincaps/core";
import { compiledOf, listOf } from "@chaincaps/core/engine";
import { type HostName, hostNames } from "../hosts/host.ts";
import { isWithin } from "../hosts/paths.ts";
import { findProgram } from "../shell/toolchain.ts";
import { installStep } from "./changes.ts";
import { draftPolicy } from "./draft/draft.ts";
import { notesOn } from "./notes.ts";
import {
  excludeSteps,
  hostSetups,
  locate,
  planOf,
  refusal,
  type SetupOptions,
  type SetupPlan,
} from "./plan.ts";
import type { Receipt } from "./receipt.ts";
import { firstFence } from "./restricted.ts";

function findHosts(project: string): HostName[] {
  const found = hostNames.filter((name) => {
    const host = hostSetups[name];
    return findProgram(host.program, project) !== undefined || existsSync(host.home());
  });
  if (found.length > 0) return found;
  throw refusal("found neither Claude Code nor Codex. Name one with --host.");
}

function openPolicy(project: string, last: Receipt, options: SetupOptions) {
  const usual = ["yaml", "yml", "json"].map((type) => join(project, `chaincaps.${type}`));
  const present = [last.policyFile ?? [], usual].flat().find(existsSync);
  const policyFile = resolve(options.policyFile ?? present ?? join(project, "chaincaps.yaml"));
  if (existsSync(policyFile))
    return { policyFile, policy: loadPolicy(policyFile, options.policyOptions), steps: [] };
  if (!/\.ya?ml$/.test(policyFile))
    throw refusal(
      `${policyFile} does not exist. To have it drafted, give it a name that ends in .yaml.`,
    );
  const { text, summary } = draftPolicy(project, policyFile);
  const receipt = { written: text, owned: [], madeFolder: !existsSync(dirname(policyFile)) };
  return {
    policyFile,
    policy: parsePolicy(text, { ...options.policyOptions, file: policyFile }),
    steps: [{ path: policyFile, before: undefined, after: text, summary, receipt }],
  };
}

function requireKeyFile(kind: "audit" | "store", path: string, project: string): void {
  if (!existsSync(path))
    throw refusal(
      `The ${kind} key ${path} is gone. Put it back, or name another with --${kind}-key.`,
    );
  if (isWithin(realpathSync(path), project))
    throw refusal(`${path} is in the project, where the agent works. Move the key out of it.`);
}

/**
 * Plans to install the hooks in a project, or to bring them up to date.
 *
 * @example
 * (await planSetup({ folder: ".", state, launcher: ["/usr/bin/chaincaps"] })).apply();
 */
export async function planSetup(options: SetupOptions): Promise<SetupPlan> {
  const where = locate(options);
  const { project, state, last } = where;
  const hosts = options.hosts ?? (last.hosts.length > 0 ? last.hosts : findHosts(project));
  const { policy, policyFile, steps: drafted } = openPolicy(project, last, options);
  for (const name of hosts) {
    if (compiledOf(policy).tools.manifests.has(hostSetups[name].editTool)) continue;
    throw refusal(
      `${policyFile} has no manifests for the tools of ${hostSetups[name].title}, so all would be denied. ` +
        `Add "@chaincaps/packs/${name}" to its extends, or have another drafted with --policy NEW.yaml.`,
    );
  }
  const { launcher, shadow = false, auditKey = last.auditKey, storeKey = last.storeKey } = options;
  if (auditKey) requireKeyFile("audit", auditKey, project);
  if (storeKey) requireKeyFile("store", storeKey, project);
  const keys = { auditKey, storeKey };
  const fence = await firstFence(policy, project, Object.values(keys).flatMap(listOf));
  const site = { project, state, launcher, policy, policyFile, shadow, ...keys, fence };

  const setups = hosts.map((name) => hostSetups[name]);
  const installs = setups.map((host) => host.install(site));
  const strips = new Map(
    setups.flatMap((host) => host.uninstall(project)).map((one) => [one.path, one.edit]),
  );
  const edited = installs
    .flatMap(({ targets }) => targets)
    .map((target) =>
      installStep(target, strips.get(target.path) ?? target.edit, last.files[target.path]),
    );
  const all = hostNames.filter((name) => [...last.hosts, ...hosts].includes(name));
  const steps = [...drafted, ...edited, ...excludeSteps(project, all, last)];
  const inShadow = all.filter((name) =>
    hosts.includes(name) ? shadow : last.inShadow?.includes(name),
  );
  return {
    ...planOf(where, steps, { hosts: all, policyFile, inShadow, ...keys }),
    hosts,
    notes: [...installs.flatMap(({ notes }) => notes), ...notesOn(site, setups)],
  };
}
