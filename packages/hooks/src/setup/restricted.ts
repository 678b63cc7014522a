// Which files a policy keeps from a new chat's shell.
import { join } from "node:path";
import { createGuard, type Policy } from "@chaincaps/core";
import { compiledOf, localFiles, Reach, Region, Rulebook } from "@chaincaps/core/engine";
import { settingsOf } from "../hosts/paths.ts";
import type { Fence } from "../shell/ticket.ts";
import { toolchainOf } from "../shell/toolchain.ts";
import type { Site } from "./site.ts";

const regionOf = (path: string) => new Region("file", path.split(/[\\/]/).filter(Boolean));
const rulesOf = ({ policy }: Site) => new Rulebook(compiledOf(policy), localFiles());

/** Those of these files that may not be shown, or are narrower than the project. They need not exist. */
export function restrictedOf(site: Site, files: readonly string[]): string[] {
  const rules = rulesOf(site);
  const reach = new Reach(rules.restrictionsOn(regionOf(site.project)), rules);
  return files.filter((file) =>
    rules.restrictionsOn(regionOf(join(site.project, file))).some((one) => !reach.isFree(one)),
  );
}

export async function firstFence(
  policy: Policy,
  project: string,
  protect: readonly string[] = [],
): Promise<Fence | undefined> {
  const guard = createGuard({ policy, protect, readOnly: settingsOf(project) });
  const call = { tool: "Bash", args: {}, folder: project, acts: true };
  const fence = await guard
    .conversation("setup")
    .confine({ ...call, toolchain: toolchainOf(project) });
  return fence.status === "confined" ? fence : undefined;
}

/** Absolute globs of the files that are never shown. Where a rule has exceptions, it is those that exist. */
export function secretGlobs(site: Site): string[] {
  const rules = rulesOf(site);
  const sources = rules
    .touching(Region.whole("file"))
    .filter(({ region }) => region.kind === "file");
  const isShown = ({ spec }: (typeof sources)[number]) => rules.budget(spec.budget).displayable;
  const isSecret = (path: string) =>
    rules.restrictionsOn(regionOf(path)).some(({ budget }) => !budget.displayable);
  const whole = sources
    .filter((one) => !isShown(one))
    .map(({ region }) => region)
    .filter((region) => !sources.some((one) => isShown(one) && region.contains(one.region)));
  const single = (site.fence?.hidden ?? []).filter(
    (path) => isSecret(path) && !whole.some((region) => region.contains(regionOf(path))),
  );
  const globs = whole.map(({ text }) => text.replace(/^file:\/?/, "/"));
  return [...globs, ...single].map((glob) => glob.replace(/[[\]\\]/g, "\\$&"));
}
