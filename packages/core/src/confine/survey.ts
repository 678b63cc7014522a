// Sorts what is in a folder into what a confined call sees, and what is hidden from it.
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import type { FileAccess } from "../files.ts";
import { fateOf } from "../kernel/show.ts";
import { limits } from "../limits.ts";
import { resolvePath } from "../names/file.ts";
import { missedRules } from "../plan/read.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { applicable } from "../plan/source-table.ts";
import type { SourceSpec } from "../policy/specs.ts";
import { literalPrefix } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { memo } from "../text/values.ts";

export interface Surveyor {
  readonly rules: Rulebook;
  readonly files: FileAccess;
  readonly isFree: (restriction: Restriction) => boolean;
  /** The labels that are stored on this very path. */
  readonly labelsOn: (entry: Region) => readonly Restriction[];
  readonly needs: (path: string) => boolean;
  /** Whether no tool may touch it. */
  readonly isState: (entry: Region) => boolean;
}

export interface Survey {
  readonly hidden: Region[];
  readonly seen: Region[];
  /** Those of all that is seen. */
  readonly restrictions: Restriction[];
}

export function pathOf({ path }: Region): string {
  return `/${literalPrefix(path).join("/")}`;
}

export function survey(root: Region, surveyor: Surveyor): Survey {
  const { rules, files, isFree, labelsOn, needs, isState } = surveyor;
  const whole = root.andBeneath();
  const specsOn = (entry: Region) => {
    const { rules: applying, uncovered } = applicable(rules.touching(entry), entry);
    return [...applying.map(({ spec }) => spec), ...(uncovered ? [undefined] : [])];
  };
  const free = new Map<SourceSpec | undefined, boolean>();
  const isFreeSpec = (spec: SourceSpec | undefined) =>
    memo(free, spec, () => isFree(rules.restriction(whole, spec)));
  const met = new Set(specsOn(root));
  const labels = new Set<Restriction>();
  const [hidden, seen, folders]: [Region[], Region[], Region[]] = [[], [], [root]];

  function list(folder: Region) {
    try {
      return files.list(pathOf(folder));
    } catch {
      // What cannot be listed may still hold a file that can be opened.
      hidden.push(folder);
      return [];
    }
  }

  for (const folder of folders) {
    for (const { name, type } of list(folder)) {
      const parts = [...literalPrefix(folder.path), name];
      const entry = new Region("file", parts);
      const [specs, own] = [specsOn(entry), labelsOn(entry)];
      const isWorthIt = own.every(isFree) || (fateOf(own) === "shown" && needs(pathOf(entry)));
      if (isState(entry) || !specs.every(isFreeSpec) || !isWorthIt) {
        // A link's name may be what a source matches, and its data is wherever it leads.
        const targets = type === "link" ? resolvePath({ parts, windows: false }, files) : undefined;
        hidden.push(...(targets?.flatMap((one) => (one.found ? one.region : [])) ?? [entry]));
        continue;
      }
      for (const spec of specs) met.add(spec);
      for (const label of own) labels.add(label);
      if (type === "directory") folders.push(entry);
      if (seen.push(entry) > limits.directoryEntries) {
        const message = `The directory holds more than ${limits.directoryEntries} entries.`;
        throw new ChainCapsError("limit-exceeded", message);
      }
    }
  }
  const missed = missedRules(rules, whole, met);
  const sources = [...met].map((spec) => rules.restriction(whole, spec, { missed }));
  return { hidden, seen, restrictions: [...sources, ...labels] };
}
