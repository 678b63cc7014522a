// What would work in place of a refused call. These are hints: verdicts never come from here.
import type { Route } from "../api/decision.ts";
import type { Budget, Grant } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";
import { boundsOf } from "../kernel/bound.ts";
import { deciding, type Finding } from "../kernel/findings.ts";
import type { Write } from "../kernel/planned.ts";
import type { State } from "../kernel/state.ts";
import type { Case } from "../plan/call.ts";
import { Region } from "../scope/region.ts";
import { flatMap } from "../text/values.ts";
import { takesIn } from "./reach.ts";
import type { Heading } from "./record.ts";

const MOST_CANDIDATES = 24;
const MOST_HINTS = 6;
const passing = new Set(["store-unavailable", "store-timeout", "resource-busy"]);

function regionsIn({ region, bound }: Grant, of: Restriction, kind: string, state: State) {
  if (region.kind !== kind && region.kind !== "*") return [];
  if (bound === undefined) return [region.kind === "*" ? Region.whole(kind) : region];
  if (bound === "named" || bound === "known") return state[bound].all();
  // These would name something that the model has not seen.
  if (bound === "frozen" || bound === "linked" || of.marks.unseen) return [];
  return bound === "origin" ? [of.origin] : of.readers;
}

/** Destinations of a refused write's kind, to which this very call could write instead. */
function alternatives(refused: Write, restrictions: readonly Restriction[], { state, plan }: Case) {
  const { kind } = refused.region;
  const candidates = new Map<string, Region>();
  const consider = (region: Region) => {
    if (region.kind === kind && !region.queryId && candidates.size < MOST_CANDIDATES)
      candidates.set(region.text, region);
  };
  for (const { region } of plan.exec?.allow ?? []) consider(region);
  for (const one of restrictions) {
    for (const grant of one.budget.allow) regionsIn(grant, one, kind, state).forEach(consider);
  }
  const fits = (budget: Budget, region: Region, of?: Restriction) => {
    const write = {
      region,
      aliases: [],
      written: "",
      isStorage: false,
      foldsCase: refused.foldsCase,
    };
    if (budget.allows(write, boundsOf(state, write, of))) return true;
    return !region.isSingle && !region.isWhole && takesIn(budget.allow, { region, except: [] });
  };
  return [...candidates.values()]
    .filter((region) => !plan.exec || fits(plan.exec, region))
    .filter((region) => restrictions.every((one) => fits(one.budget, region, one)))
    .slice(0, MOST_HINTS)
    .map((region) => region.text);
}

function otherDestinations(refused: readonly Write[], judged: Case): string[] {
  // The read of the refused destination itself would go with it.
  const staying = judged.judgement.inflows
    .filter(({ read }) => !refused.some(({ region }) => region.text === read?.region.text))
    .map((inflow) => inflow.restriction);
  const earlier = flatMap(judged.plan.context.groups, ({ budget, members }) =>
    budget.uses("origin") || budget.uses("readers") ? members : members.slice(0, 1),
  );
  const ofEachKind = new Map(refused.map((write) => [write.region.kind, write]));
  ofEachKind.delete("server");
  return flatMap([...ofEachKind.values()], (write) =>
    alternatives(write, [...earlier, ...staying], judged),
  );
}

function isEarlierRead({ through, restriction }: Finding): boolean {
  return through === "conversation" && restriction?.origin.kind !== "prompt";
}

/** What to do instead, if starting anew would not get rid of what stands in the way. */
export function adviceOn({ judgement }: Case, { recurring }: Heading): string | undefined {
  return deciding(judgement.findings)
    .filter(isEarlierRead)
    .map(({ restriction }) => recurring.get("*") ?? recurring.get(restriction?.fact ?? ""))
    .find(Boolean);
}

export function routesOf(judged: Case, heading: Heading): Route[] {
  const firm = deciding(judged.judgement.findings);
  const [first] = firm;
  if (first === undefined) return [];
  if (passing.has(first.code)) return [{ type: "retry" }];
  const routes: Route[] = [];
  if (firm.every(({ write }) => write)) {
    const refused = judged.plan.writes.filter((write) => firm.some((one) => one.write === write));
    const allowed = otherDestinations(refused, judged);
    if (allowed.length > 0) routes.push({ type: "destinations", allowed });
  }
  if (first.askable) routes.push({ type: "approval" });
  if (firm.every(isEarlierRead) && !adviceOn(judged, heading)) {
    if (firm.every((finding) => finding.restriction?.budget.seal))
      routes.push({ type: "sealed-read" });
    routes.push({ type: "new-conversation" });
  }
  return routes;
}
