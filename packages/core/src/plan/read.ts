import type { Marks, Restriction } from "../budget/restriction.ts";
import { walkRegion } from "../names/directory.ts";
import type { SourceSpec } from "../policy/specs.ts";
import type { Region } from "../scope/region.ts";
import { RegionIndex } from "../scope/region-index.ts";
import type { Target } from "../scope/target.ts";
import { DEFAULT_RULE, type Rulebook } from "./rulebook.ts";
import { applicable } from "./source-table.ts";

/** What reading a target brings in. */
export interface Reading {
  readonly restrictions: Restriction[];
  /** The target, and whatever links inside it lead to. */
  readonly reached: Target[];
}

/** The keys of rules that touch a region without covering it, except those that were met. */
export function missedRules(
  rules: Rulebook,
  region: Region,
  met: ReadonlySet<SourceSpec | undefined>,
): string[] {
  const metKeys = new Set([...met].map((spec) => spec?.location.key ?? DEFAULT_RULE.key));
  const partial = rules.touching(region).filter((rule) => !rule.region.contains(region));
  const keys = new Set([...partial.map((rule) => rule.spec.location.key), DEFAULT_RULE.key]);
  return [...keys].filter((key) => !metKeys.has(key)).sort();
}

/** Reads a local region by the entries that exist, under each of its names. */
function readEntries(rules: Rulebook, target: Target, marks: Marks, readers: readonly Region[]) {
  const { region } = target;
  const depth = region.path.findIndex((segment) => typeof segment !== "string");
  const names = [region, ...target.aliases].map((name) => ({
    name,
    met: new Set<SourceSpec | undefined>(),
  }));
  const beyond = rules.files
    ? walkRegion(target, rules.files, (entry) => {
        for (const { name, met } of names) {
          const spelled = name === region ? entry : respell(entry, depth, name, region);
          const { rules: applying, uncovered } = applicable(rules.touching(spelled), spelled);
          for (const { spec } of applying)
            if (name === region || spec.pattern.kind !== "*") met.add(spec);
          if (uncovered && name === region) met.add(undefined);
        }
      })
    : [];
  const restrictions = names.flatMap(({ name, met }) => {
    const missed = missedRules(rules, name, met);
    const own: Marks = name === region ? { ...marks, missed } : { missed, alias: true };
    return [...met].map((spec) => rules.restriction(name, spec, own, readers));
  });
  return { restrictions, beyond };
}

function respell(entry: Region, depth: number, alias: Region, region: Region): Region {
  const root = alias.path.slice(0, alias.path.length - (region.path.length - depth));
  return entry.withPath([...root, ...entry.path.slice(depth)]);
}

/** The restrictions that the policy's sources put on a read. Labels on storage come on top. */
export function read(
  rules: Rulebook,
  first: Target,
  readers: readonly Region[],
  unseen = false,
): Reading {
  const restrictions: Restriction[] = [];
  const reached = [first];
  let walked: RegionIndex<Region> | undefined;
  for (const target of reached) {
    const { region, aliases } = target;
    const linked = region.kind === "file" && aliases.length > 0;
    const marks: Marks | undefined =
      unseen || linked || target !== first ? { unseen: true } : undefined;
    const isDone = walked?.candidates(region).some((done) => done.contains(region));
    if (isDone && target.found !== undefined) continue;
    if (target.found !== undefined && !region.isSingle) {
      (walked ??= new RegionIndex()).add(region, region);
      const entries = readEntries(rules, target, marks ?? {}, readers);
      restrictions.push(...entries.restrictions);
      for (const more of entries.beyond) reached.push(more);
      continue;
    }
    restrictions.push(...rules.restrictionsOn(region, marks, readers));
    for (const alias of aliases) {
      const isAsWritten = alias === aliases[0] && target === first && !unseen;
      const own: Marks = isAsWritten ? { alias: true } : { alias: true, unseen: true };
      restrictions.push(...rules.restrictionsOn(alias, own, readers));
    }
  }
  return { restrictions, reached };
}
