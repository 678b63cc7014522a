// The application's own words for a denial. The model gets them, so they are made from no more than
// it may know.
import type { Decision, Wording } from "../api/decision.ts";
import type { Source } from "../budget/source.ts";
import type { Case } from "../plan/call.ts";

/** A decision without the origins whose names the model was never told. */
function asModelKnows(decision: Decision, { plan, judgement }: Case): Decision {
  const all = [...plan.context.restrictions, ...judgement.inflows.map((one) => one.restriction)];
  const seen = new Set(all.flatMap(({ origin, marks }) => (marks.unseen ? [] : origin.text)));
  const isSeen = ({ origin }: Source) => seen.has(origin);
  return {
    ...decision,
    origins: decision.origins.filter(isSeen),
    lineage: decision.lineage.filter(isSeen),
    reasons: decision.reasons.map((reason) =>
      !reason.source || isSeen(reason.source)
        ? reason
        : {
            ...reason,
            source: undefined,
            message: "Data from a restricted origin stands in the way.",
          },
    ),
  };
}

/** Wording that fails or says nothing leaves ours in place. */
export function orOurs(theirs: () => unknown, ours: string): string {
  try {
    const text = theirs();
    return typeof text === "string" && text.trim() ? text : ours;
  } catch {
    return ours;
  }
}

export function wordDenial({ denial }: Wording, decision: Decision, judged: Case, ours: string) {
  return denial ? orOurs(() => denial(asModelKnows(decision, judged), ours), ours) : ours;
}
