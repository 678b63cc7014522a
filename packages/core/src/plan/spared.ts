// `mayRead`. A tool such as git reads some of a folder's files, and only it knows which. Where the
// folder holds files that the model may not see, a person says whether the call spares them.
import type { Restriction } from "../budget/restriction.ts";
import type { Finding } from "../kernel/findings.ts";
import { fateOf } from "../kernel/show.ts";
import { literalPrefix } from "../scope/glob.ts";
import { namesOf } from "../scope/target.ts";
import type { PlannedRead } from "./reads.ts";
import type { Rulebook } from "./rulebook.ts";

/** What hides a part of such a folder. A rule that hides the folder itself leaves nothing to spare. */
export function hiddenIn(read: PlannedRead, rules: Rulebook): Restriction[] {
  if (!read.isPartial || read.place.region.isSingle) return [];
  const covering = namesOf(read.place).flatMap((name) =>
    rules
      .touching(name)
      .filter(({ region }) => region.contains(name.withPath(literalPrefix(name.path)))),
  );
  return read.restrictions.filter(
    (one) =>
      fateOf([one]) === "withheld" &&
      !covering.some(({ spec }) => spec.location.key === one.rule.key),
  );
}

/** The read without those rules. A rule that nobody was asked about stays. */
export function sparing(read: PlannedRead, spared: readonly Restriction[], rules: Rulebook) {
  const gone = hiddenIn(read, rules).filter(({ rule }) =>
    spared.some((one) => one.rule.key === rule.key),
  );
  if (gone.length === 0) return read;
  const keys = gone.map(({ rule }) => rule.key);
  // Or else they would count as rules that were added since the read.
  const missing = (one: Restriction) =>
    one.with({ marks: { missed: [...new Set([...(one.marks.missed ?? []), ...keys])].sort() } });
  return {
    ...read,
    restrictions: read.restrictions.filter((one) => !gone.includes(one)).map(missing),
  };
}

export function questionAbout(spared: readonly Restriction[]): Finding | undefined {
  if (spared.length === 0) return undefined;
  const keys = new Set(spared.map(({ marks, rule }) => (marks.unseen ? "by a link" : rule.key)));
  const message =
    `The tool may read files that the model may not see (${[...keys].join(", ")}). ` +
    "If this call does read one, approving it releases that file's content.";
  return { code: "not-displayable", askable: true, message };
}
