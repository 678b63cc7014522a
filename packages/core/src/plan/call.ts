import type { Call } from "../api/call.ts";
import { revealTool } from "../api/reveal.ts";
import type { Restriction } from "../budget/restriction.ts";
import type { CallJudgement } from "../kernel/call.ts";
import type { PlannedCall, Write } from "../kernel/planned.ts";
import type { State } from "../kernel/state.ts";
import { canonicalise } from "../names/canonical.ts";
import type { Clause } from "../policy/specs.ts";
import { flatMap } from "../text/values.ts";
import { expandClause } from "./conditions.ts";
import { releasesOf } from "./declassify.ts";
import { pathWrite } from "./folders.ts";
import { isVisit } from "./linked.ts";
import { inputsOf, type Resolved, resolveManifest, withReads } from "./manifest.ts";
import type { ProtectedPaths } from "./protected.ts";
import { originsOf, planRead } from "./reads.ts";
import type { Rulebook } from "./rulebook.ts";
import { hiddenIn, questionAbout, sparing } from "./spared.ts";

/** The kernel's input for one call, and the manifest that it was made from. */
export interface Plan extends PlannedCall {
  /** Undefined if the call could not be understood. */
  readonly resolved: Resolved | undefined;
  /** The hidden sources that it counts as not reading. It runs only if a person agrees. */
  readonly spared?: readonly Restriction[] | undefined;
}

/** A call, and how the kernel judged it. */
export interface Case {
  readonly call: Call;
  readonly state: State;
  readonly plan: Plan;
  readonly judgement: CallJudgement;
}

export interface Planner {
  readonly rules: Rulebook;
  readonly protectedPaths: ProtectedPaths;
  readonly leanLabels: boolean;
}

/** See {@link PlannedCall.storedUnder}. Only files have lean labels. */
export function storedUnder(writes: readonly Write[], { rules, leanLabels }: Planner) {
  const stored = leanLabels ? writes.filter(({ isStorage }) => isStorage) : [];
  if (stored.length === 0 || stored.some(({ region }) => region.kind !== "file")) return undefined;
  const sources = stored.flatMap(({ region }) => rules.restrictionsOn(region));
  return sources.map(({ budget }) => budget);
}

/** What is known of a call before its manifest is read. */
export type Circumstances = Pick<PlannedCall, "context" | "hasSealed" | "carried" | "seal">;

/** The plan of a call that could not be understood. */
export function blankPlan(given: Circumstances): Plan {
  return { ...given, resolved: undefined, reads: [], writes: [] };
}

function planWith(
  resolved: Resolved,
  given: Circumstances,
  rules: Rulebook,
  found: Pick<Plan, "reads" | "writes" | "stores" | "obstacle" | "spared" | "storedUnder">,
): Plan {
  const { manifest } = resolved;
  return {
    resolved,
    context: given.context,
    hasSealed: given.hasSealed,
    carried: given.carried,
    seal: given.seal,
    reads: found.reads,
    writes: found.writes,
    stores: found.stores,
    obstacle: found.obstacle,
    spared: found.spared,
    storedUnder: found.storedUnder,
    exec: manifest.exec && rules.budget(manifest.exec),
    pass: rules.toolRestriction(manifest, "pass"),
    declassifies: releasesOf(manifest, rules),
    isolate: manifest.isolate,
    reveals: resolved.tool === revealTool.name,
  };
}

function serverWrites(server: string | undefined, rules: Rulebook): Write[] {
  if (server === undefined || rules.policy.servers.get(server)?.remote !== true) return [];
  return canonicalise("server", server, rules).map((target) => ({
    ...rules.asWrite({ ...target, written: server }),
    isOwnServer: true,
  }));
}

/** The writes of one template, in a call that makes these reads. */
export function writesOf(
  clause: Clause,
  resolved: Resolved,
  reads: PlannedCall["reads"],
  rules: Rulebook,
): Write[] {
  const places = reads.map(({ place }) => place);
  return expandClause(clause, inputsOf(resolved, rules, "write"), rules).map((named) => {
    const isPath = named.region.kind === "file" && named.region.isSingle;
    const write = rules.asWrite(isPath ? pathWrite(named, places, rules) : named);
    return isVisit(clause, resolved) ? { ...write, isVisit: true } : write;
  });
}

/**
 * Expands a manifest. Labels on storage are still to be added to the reads. With `unseen`, the
 * arguments hold what the model has not seen. Throws a denial if they do not fit the manifest.
 */
export function planCall(
  resolved: Resolved,
  given: Circumstances,
  planner: Planner,
  unseen = false,
): Plan {
  const { rules, protectedPaths } = planner;
  const { manifest } = resolved;
  const sources = manifest.reads.filter(({ isShown }) => !isShown);
  const whole = originsOf(withReads(resolved, sources), rules).map((origin) =>
    planRead(origin, rules, unseen),
  );
  const spared = flatMap(whole, (one) => hiddenIn(one, rules));
  const origins = whole.map((one) => sparing(one, spared, rules));
  const writes = serverWrites(resolved.server, rules);
  // What a call reads arrives where its label goes.
  const arriving = manifest.labels ? [] : origins;
  for (const clause of manifest.writes) writes.push(...writesOf(clause, resolved, arriving, rules));
  const stores = manifest.labels?.flatMap((clause) => writesOf(clause, resolved, origins, rules));
  // Labels beneath a guess matter only to writes. The result's real origins are looked up later.
  const reads = origins.map((one) =>
    one.isGuess && writes.length === 0 ? { ...one, storage: [] } : one,
  );
  const reached = (isPartial: boolean) =>
    flatMap(origins, (one) => (!one.isGuess && !!one.isPartial === isPartial ? one.reached : []));
  const obstacles = [
    questionAbout(spared),
    protectedPaths.check(reached(false), writes),
    // A folder that the tool only picks files from is not moved.
    protectedPaths.check(reached(true), []),
  ];
  const obstacle = obstacles.find((one) => one?.askable === false) ?? obstacles.find(Boolean);
  const under = storedUnder(stores ?? writes, planner);
  const found = { reads, writes, stores, obstacle, spared, storedUnder: under };
  return planWith(resolved, given, rules, found);
}

/** The plan of a call that has run already. If it cannot be understood, its result is of unknown origin. */
export function planAfterwards(call: Call, given: Circumstances, rules: Rulebook): Plan {
  let resolved: Resolved;
  try {
    resolved = resolveManifest(call, rules);
    originsOf(resolved, rules);
  } catch {
    return blankPlan(given);
  }
  return planWith(resolved, given, rules, { reads: [], writes: [] });
}
