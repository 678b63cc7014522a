// A result gets Pass ∩ Bagg ∩ Init(its origins). If the model sees it, Bctx meets that.
import { distinct, type Restriction } from "../budget/restriction.ts";
import { answered, type Fact } from "./facts.ts";
import type { Finding } from "./findings.ts";
import { linkedFacts } from "./linked.ts";
import { narrow } from "./narrow.ts";
import type { PlannedResult } from "./planned.ts";
import { fateOf, isEnclosed, mayRelease, mayShow } from "./show.ts";
import type { State } from "./state.ts";

export interface ResultJudgement {
  readonly fate: "shown" | "sealed" | "withheld";
  readonly findings: readonly Finding[];
  /** The result's label, apart from `Bctx`, which the conversation keeps in any case. */
  readonly restrictions: readonly Restriction[];
  readonly facts: readonly Fact[];
}

const unseen = (restriction: Restriction) => restriction.with({ marks: { unseen: true } });

/** What went into the result that the model has not seen: sealed arguments, and a child's reads. */
function hiddenIn({ call, child }: PlannedResult): Restriction[] {
  if (child === undefined) return [...call.carried];
  const shared = new Set(call.context.restrictions.map(({ fact }) => fact));
  const learned = child.restrictions.filter(({ fact }) => !shared.has(fact));
  return [...call.carried, ...learned.map(unseen)];
}

/** The label, and whether the way in which the result was made seals it, whatever its budgets say. */
function labelOf(state: State, result: PlannedResult): { label: Restriction[]; isHidden: boolean } {
  const { call, origins, ceiling, child, fitsOutput, answer } = result;
  const { declassifies, pass } = call;
  const hidden = hiddenIn(result);
  const fed = [...origins, ...hidden];
  const ceilings = [...(pass ? [pass] : []), ...ceiling];
  const isReleased = (one: Restriction) => mayRelease(declassifies, one);
  if (declassifies && fitsOutput && (!answer || state.known.has(answer))) {
    const wider = fed.some(isReleased) ? [declassifies.to] : [];
    const holdsMore = hidden.some((one) => !isReleased(one) && !one.budget.unrestricted);
    return {
      label: [...fed.filter((one) => !isReleased(one)), ...ceilings, ...wider],
      isHidden: holdsMore || call.seal === true,
    };
  }
  const isHidden = isEnclosed(call) || child !== undefined || fed.some(isReleased);
  return { label: [...fed, ...ceilings], isHidden };
}

/** The facts to store before the model sees a result with this label. */
export function shownFacts(
  state: State,
  result: PlannedResult,
  label: readonly Restriction[],
): Fact[] {
  const known = result.vouched.map((destination): Fact => ({ is: "known", destination }));
  return [
    ...narrow(state, label),
    ...known,
    ...linkedFacts(state, result),
    ...answered(result.callId),
  ];
}

/** The second phase of a call. */
export function judgeResult(state: State, result: PlannedResult): ResultJudgement {
  const { call, callId, namesOrigins } = result;
  const { label, isHidden } = labelOf(state, result);
  const restrictions = distinct(label);
  if (!call.reveals && (isHidden || fateOf(restrictions) === "sealed")) {
    return {
      fate: "sealed",
      findings: [],
      restrictions: namesOrigins ? restrictions.map(unseen) : restrictions,
      facts: [...narrow(state, []), ...answered(callId), { is: "sealed" }],
    };
  }
  const findings = restrictions
    .filter((one) => !mayShow(one, "model"))
    .map((restriction): Finding => ({
      code: "result-withheld",
      askable: false,
      restriction,
      through: "read",
    }));
  return findings.length > 0
    ? { fate: "withheld", findings, restrictions, facts: answered(callId) }
    : { fate: "shown", findings, restrictions, facts: shownFacts(state, result, restrictions) };
}
