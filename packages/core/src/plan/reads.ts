import type { Read } from "../kernel/planned.ts";
import { andBeneath } from "../names/directory.ts";
import type { Clause } from "../policy/specs.ts";
import type { Region } from "../scope/region.ts";
import { asGranted, type Place, type Target } from "../scope/target.ts";
import type { Named } from "../template/expand.ts";
import type { Choice } from "../template/lookup.ts";
import { flatMap } from "../text/values.ts";
import { type CallInputs, expandClause } from "./conditions.ts";
import { isFolder } from "./folders.ts";
import { inputsOf, type Resolved } from "./manifest.ts";
import { read } from "./read.ts";
import type { Rulebook } from "./rulebook.ts";

/** One origin that a call names. */
export interface Origin {
  readonly place: Place;
  readonly readers: readonly Region[];
  /** Its template uses the result. Before there is one, it is a guess at the whole region. */
  readonly fromResult: boolean;
  /** The call also writes, so whatever lies beneath this origin may go with it. */
  readonly moves: boolean;
  /** It is the URI of data that the call also reads by its own name, so the default leaves it alone. */
  readonly isAlias?: boolean;
  /** It is from `mayRead`. */
  readonly isPartial?: boolean | undefined;
}

export interface PlannedRead extends Read, Pick<Origin, "isPartial"> {
  /** The origin, and whatever links inside it lead to. */
  readonly reached: readonly Target[];
}

/** The destinations that `readers` or `vouches` name for certain, given one item of a result. */
export function certainRegions(
  clauses: readonly Clause[],
  inputs: CallInputs,
  rules: Rulebook,
  { choice, lists = Infinity }: { choice?: Choice | undefined; lists?: number } = {},
): Region[] {
  return flatMap(clauses, (clause) => {
    try {
      const named = expandClause(clause, { ...inputs, use: "grant" }, rules, choice);
      return named.filter((one) => !one.guessed && one.lists <= lists).flatMap(asGranted);
    } catch {
      return [];
    }
  });
}

/** The origins that a call names, given one item of its result or none yet. */
export function originsOf(resolved: Resolved, rules: Rulebook, result?: unknown): Origin[] {
  const { manifest } = resolved;
  const inputs = inputsOf(resolved, rules, "read", result);
  const moves = manifest.writes.length > 0;
  const hasOwnName = manifest.reads.some(({ kind, when }) => kind !== "resource" && !when);
  const originOf = (named: Named, { usesResult, isPartial }: Clause): Origin => ({
    // A folder that is moved, copied or attached goes with all that is in it.
    place: moves && isFolder(named, rules) ? andBeneath(named) : named,
    // Readers found through two lists belong to several items, and one's are not another's.
    readers: certainRegions(manifest.readers, inputs, rules, { choice: named.choice, lists: 1 }),
    fromResult: usesResult,
    moves,
    isPartial,
    isAlias: named.region.kind === "resource" && hasOwnName,
  });
  return flatMap(manifest.reads, (clause) =>
    expandClause(clause, inputs, rules).map((named) => originOf(named, clause)),
  );
}

/** What the policy says of an origin. With `unseen`, the model does not know its name. */
export function planRead(origin: Origin, rules: Rulebook, unseen = false): PlannedRead {
  const { place, readers, fromResult, moves, isPartial } = origin;
  const { restrictions, reached } = origin.isAlias
    ? { restrictions: rules.restrictionsOn(place.region, { alias: true }), reached: [place] }
    : read(rules, place, readers, unseen);
  const storage = reached
    .filter(({ region }) => rules.isStorage(region))
    // No disk says whether it is a folder, but a label beneath it would.
    .map((target) => (moves && target.found === undefined ? andBeneath(target) : target));
  return { place, restrictions, storage, reached, isGuess: fromResult, isPartial };
}
