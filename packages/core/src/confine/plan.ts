// The widest plan for a confined call that the kernel allows, and the fence that makes it true.
import type { ConfinedCall, Confinement } from "../api/confinement.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { judgeCall } from "../kernel/call.ts";
import type { Read, Write } from "../kernel/planned.ts";
import type { State } from "../kernel/state.ts";
import { canonicalise, checkLiteral } from "../names/canonical.ts";
import { blankPlan, type Plan, type Planner, storedUnder } from "../plan/call.ts";
import { resolveManifest } from "../plan/manifest.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { isLiteral, literalPrefix } from "../scope/glob.ts";
import { Region, URL_HEAD } from "../scope/region.ts";
import type { Store } from "../store/store.ts";
import { labelsAround } from "./labels.ts";
import { Reach } from "./reach.ts";
import { pathOf, survey } from "./survey.ts";

export type Fence = Pick<Confinement, "sees" | "hidden" | "writable" | "readOnly" | "hosts">;

const placeOf = (region: Region) => ({ region, aliases: [], written: "" });
const isWithin = (inner: Region, outer: Region) => outer.andBeneath().contains(inner);

function readOf(region: Region, restrictions: readonly Restriction[]): Read {
  return {
    place: placeOf(region),
    restrictions: distinct(restrictions),
    storage: [],
    isGuess: false,
  };
}

/** What is really at a path, if anything is. */
function existing(path: string, rules: Rulebook): Region[] {
  checkLiteral(path);
  return canonicalise("file", path, rules).flatMap(({ region, found }) => (found ? region : []));
}

/** The folder of a region that is all of one folder. */
function folderOf({ kind, path }: Region, rules: Rulebook): Region[] {
  const isTree = kind === "file" && path.length > 1 && path.at(-1) === null;
  const parts = path.slice(0, -1);
  return isTree && isLiteral(parts) ? existing(`/${parts.join("/")}`, rules) : [];
}

function hostOf(region: Region): Region[] {
  if (region.kind === "*") return [Region.whole("url")];
  return region.kind === "url" && (region.isWhole || region.path[URL_HEAD] === null)
    ? [region]
    : [];
}

/** Without those that lie in another. */
function outermost(regions: readonly Region[]): Region[] {
  const paths = new Map(regions.map((region) => [pathOf(region), region]));
  const isInside = ({ path }: Region) =>
    path.some((_, at) => paths.has(`/${literalPrefix(path).slice(0, at).join("/")}`));
  return [...paths.values()].filter((region) => !isInside(region));
}

export async function planConfined(
  call: ConfinedCall,
  state: State,
  planner: Planner & { readonly store: Store },
): Promise<{ plan: Plan; fence: Fence }> {
  const { store, rules, protectedPaths } = planner;
  const { files } = rules;
  const resolved = resolveManifest(call, rules);
  const [root] = files && !files.windows ? existing(call.folder, rules) : [];
  if (!files || !root)
    throw new ChainCapsError("unsupported", "The folder of this call cannot be surveyed.");
  const ofRoot = (await labelsAround(store, rules, state, [root])).above(root);
  const reach = new Reach(
    [...state.context.restrictions, ...rules.restrictionsOn(root), ...ofRoot],
    rules,
  );
  const isFree = (one: Restriction) => reach.isFree(one);
  const grants = call.acts ? reach.grants.map(({ region }) => region) : [];
  const sources = call.acts ? rules.touching(Region.whole("file")) : [];

  const granted = grants.flatMap((region) => folderOf(region, rules));
  const isApart = (one: Region) => !isWithin(root, one) && !isWithin(one, root);
  const isPublic = ({ spec }: (typeof sources)[number]) => rules.budget(spec.budget).unrestricted;
  const programs = [
    ...(call.toolchain ?? []).flatMap((path) => existing(path, rules)),
    ...sources.filter(isPublic).flatMap(({ region }) => folderOf(region, rules)),
  ].filter((one) => !isWithin(one, root));
  const others = outermost(granted.filter(isApart)).filter((one) =>
    rules.restrictionsOn(one).every(isFree),
  );
  const labels = await labelsAround(store, rules, state, [root, ...others, ...programs]);
  const folders = [root, ...others.filter((one) => labels.above(one).every(isFree))];
  const isState = (entry: Region) => protectedPaths.isState(entry);
  const { needs = () => false } = call;
  const surveys = folders.map((folder) => ({
    folder,
    ...survey(folder, { rules, files, isFree, isState, needs, labelsOn: labels.on }),
  }));

  // The toolchain is too large to walk, so only what a rule spells out is hidden in it.
  const labelsOf = (one: Region) => [...labels.above(one), ...labels.beneath(one)];
  const toolchain = outermost(programs.filter((one) => labelsOf(one).every(isFree)));
  const ruledOut = sources
    .filter(({ region, spec }) => !isFree(rules.restriction(region, spec)))
    .map(({ region }) => new Region("file", literalPrefix(region.path)));
  const inToolchain = [...ruledOut, ...protectedPaths.state]
    .filter((one) => toolchain.some((folder) => isWithin(one, folder)))
    .filter((one) => !folders.some((folder) => isWithin(one, folder) || isWithin(folder, one)))
    .flatMap((one) => existing(pathOf(one), rules));
  const hidden = outermost([...surveys.flatMap((one) => one.hidden), ...inToolchain]);

  const blank = blankPlan({ context: state.context, hasSealed: false, carried: [] });
  const { exec } = resolved.manifest;
  const base = {
    ...blank,
    resolved,
    exec: exec && rules.budget(exec),
    obstacle: protectedPaths.check([placeOf(root)], []),
  };
  const onDisk = [
    ...surveys.map(({ folder, restrictions }) =>
      readOf(folder.andBeneath(), [...restrictions, ...labels.above(folder)]),
    ),
    ...toolchain.map((one) => readOf(one.andBeneath(), labelsOf(one))),
  ];
  const allowed = (writes: readonly Write[], reads: readonly Read[]) =>
    writes.filter((one) => judgeCall(state, { ...base, reads, writes: [one] }).verdict === "allow");

  // What comes back from a host is a read of it.
  const online = allowed(
    grants.flatMap(hostOf).map((region) => rules.asWrite(placeOf(region))),
    onDisk,
  )
    .map(({ region }) => readOf(region, rules.restrictionsOn(region)))
    .filter(({ restrictions }) => restrictions.every(isFree));
  const reads = [...onDisk, ...online];
  const hosts = allowed(
    online.map(({ place }) => rules.asWrite(place)),
    reads,
  );

  // An exception bars a folder only if it takes all of it. What else it touches is made read-only.
  const asTree = (folder: Region) =>
    rules.asWrite({ ...placeOf(folder.andBeneath()), touches: (taken) => taken.touches(folder) });
  const isShown = (one: Region) =>
    folders.some((folder) => isWithin(one, folder)) &&
    !hidden.some((cover) => isWithin(one, cover));
  const trees = allowed(
    (call.acts ? [...folders, ...granted.filter(isShown)] : []).map(asTree),
    reads,
  );
  const writable = outermost(trees.map(({ region }) => region.withPath(region.path.slice(0, -1))));
  const budgets = [...state.context.restrictions, ...reads.flatMap((one) => one.restrictions)].map(
    ({ budget }) => budget,
  );
  const exceptions = [...new Set([...budgets, ...(base.exec ? [base.exec] : [])])]
    .flatMap(({ allow }) => allow.flatMap(({ except }) => except))
    .filter(({ kind }) => kind === "file");
  const excepted = surveys
    .flatMap(({ seen }) => (writable.length > 0 && exceptions.length > 0 ? seen : []))
    .filter((entry) => exceptions.some((taken) => taken.touches(entry)));
  const absent = exceptions.flatMap((one) => (one.isSingle ? [one] : []));
  const readOnly = outermost([...excepted, ...absent, ...protectedPaths.unchangeable]).filter(
    (one) => writable.some((folder) => isWithin(one, folder) || isWithin(folder, one)),
  );

  return {
    plan: {
      ...base,
      reads,
      writes: [...trees, ...hosts],
      storedUnder: storedUnder(trees, planner),
    },
    fence: {
      sees: [...toolchain, ...folders].map(pathOf),
      hidden: hidden.map(pathOf),
      writable: writable.map(pathOf),
      readOnly: readOnly.map(pathOf),
      hosts: hosts.map(({ region }) => region.text),
    },
  };
}
