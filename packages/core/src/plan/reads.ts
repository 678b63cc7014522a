import type { Read } from "../kernel/planned.ts";
import { andBeneath } from "../names/directory.ts";
import type { Region } from "../scope/region.ts";
import type { Place, Target } from "../scope/target.ts";
import { expand, type Named } from "../template/expand.ts";
import { type Inputs, NO_RESULT } from "../template/hole.ts";
import type { Choice } from "../template/lookup.ts";
import type { Template } from "../template/parse.ts";
import { isFolder } from "./folders.ts";
import type { Resolved } from "./manifest.ts";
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
}

export interface PlannedRead extends Read {
  /** The origin, and whatever links inside it lead to. */
  readonly reached: readonly Target[];
}

/** The destinations that `readers` or `vouches` templates name for certain. */
export function certainRegions(
  templates: readonly Template[],
  inputs: Inputs,
  rules: Rulebook,
  { choice, lists = Infinity }: { choice?: Choice | undefined; lists?: number } = {},
): Region[] {
  return templates.flatMap((template) => {
    try {
      const named = expand(template, inputs, rules, choice);
      return named.filter((one) => !one.guessed && one.lists <= lists).map((one) => one.region);
    } catch {
      return [];
    }
  });
}

/** The origins that a call names, given one item of its result or none yet. */
export function originsOf(
  { manifest, args }: Resolved,
  rules: Rulebook,
  result: unknown = NO_RESULT,
): Origin[] {
  const inputs = { args, vars: rules.vars, result, declared: manifest.argumentNames };
  const moves = manifest.writes.length > 0;
  const originOf = (named: Named, { usesResult }: Template): Origin => ({
    // A folder that is moved, copied or attached goes with all that is in it.
    place: moves && isFolder(named, rules) ? andBeneath(named) : named,
    // Readers found through two lists belong to several items, and one's are not another's.
    readers: certainRegions(manifest.readers, inputs, rules, { choice: named.choice, lists: 1 }),
    fromResult: usesResult,
    moves,
  });
  return manifest.reads.flatMap((template) =>
    expand(template, inputs, rules).map((named) => originOf(named, template)),
  );
}

/** What the policy says of an origin. With `unseen`, the model does not know its name. */
export function planRead(origin: Origin, rules: Rulebook, unseen = false): PlannedRead {
  const { place, readers, fromResult, moves } = origin;
  const { restrictions, reached } = read(rules, place, readers, unseen);
  const storage = reached
    .filter(({ region }) => rules.isStorage(region))
    // No disk says whether it is a folder, but a label beneath it would.
    .map((target) => (moves && target.found === undefined ? andBeneath(target) : target));
  return { place, restrictions, storage, reached, isGuess: fromResult };
}
