import type { Reason, Route } from "../api/decision.ts";
import { isExcepted } from "../budget/budget.ts";
import type { Context } from "../budget/context.ts";
import type { DenialCode } from "../errors.ts";
import type { Finding } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { DEFAULT_RULE, type Rulebook } from "../plan/rulebook.ts";
import type { Assessment } from "../shell/assess.ts";
import { memo } from "../text/values.ts";
import { visible } from "../text/visible.ts";
import { alternatives } from "./reach.ts";

const MOST_REASONS = 16;
const MOST_SENTENCES = 3;

/** The findings that decide a verdict: those that no approval lifts, if there are any. */
export function deciding(findings: readonly Finding[]): readonly Finding[] {
  if (findings.every((finding) => !finding.askable)) return findings;
  const firm = findings.filter((finding) => !finding.askable);
  return firm.length > 0 ? firm : findings.filter((finding) => finding.grantedBy === undefined);
}

export function codeOf(findings: readonly Finding[]): DenialCode | undefined {
  const [first] = deciding(findings);
  return first?.askable ? "approval-required" : first?.code;
}

/** Names the exception, where the destination would be allowed without it. */
function exceptionNote({ restriction, write }: Finding): string {
  if (!restriction || !write || restriction.marks.unseen) return "";
  const grant = restriction.budget.allow.find(
    ({ region, bound }) => !bound && region.contains(write.region),
  );
  const taken = grant?.except.find((one) => isExcepted(one, write));
  return taken ? `, as its budget excepts ${taken.text}` : "";
}

function sentence(finding: Finding, source: string, destination: string): string {
  const { code, askable, message } = finding;
  if (message !== undefined) return message;
  if (code === "exec-exceeded") {
    return `This tool ${askable ? "needs approval to" : "may never"} write to ${destination}.`;
  }
  if (code !== "budget-exceeded") return `Data from ${source} may not be shown to the model.`;
  const verb = askable ? "needs approval to" : "may not";
  return `Data from ${source} ${verb} reach ${destination}${exceptionNote(finding)}.`;
}

/** For the person: canonical names, and nothing hidden. */
export function reasonsOf(findings: readonly Finding[]): Reason[] {
  return deciding(findings)
    .slice(0, MOST_REASONS)
    .map((finding) => {
      const { code, askable, write, restriction, through } = finding;
      const message = sentence(finding, restriction?.origin.text ?? "", write?.region.text ?? "");
      return {
        code,
        message,
        askable,
        destination: write?.region.text,
        source: restriction?.source,
        through,
      };
    });
}

function clip(text: string): string {
  return visible(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

function ruleNote(key: string, origin: string): string {
  if (key === DEFAULT_RULE.key) return " (which no source in the policy covers)";
  return key === origin || key.startsWith("(") ? "" : ` (rule ${key})`;
}

/** A source as the model may hear of it. */
function seenSource({ restriction, read, through }: Finding): string {
  if (restriction === undefined) return "";
  const { origin, rule, marks } = restriction;
  if (!marks.unseen) return clip(origin.text) + ruleNote(rule.key, origin.text);
  if (read) return clip(`${read.region.kind}:${read.written}`);
  return through === "sealed" ? "a sealed value" : "a restricted source behind an earlier result";
}

interface Standing {
  readonly context: Context;
  readonly ledger: Ledger;
  readonly rules: Rulebook;
}

const passing = new Set(["store-unavailable", "store-timeout", "resource-busy"]);

function otherDestinations(
  refused: readonly Finding[],
  { plan, inflows }: Pick<Assessment, "plan" | "inflows">,
  { context, ledger, rules }: Standing,
): readonly string[] {
  // The read of the refused destination itself would go with it.
  const refusedNames = new Set(
    inflows.length === 0 ? [] : refused.map(({ write }) => write?.region.text),
  );
  const staying = inflows
    .filter(({ read }) => read === undefined || !refusedNames.has(read.region.text))
    .map((inflow) => inflow.restriction);
  const exec = plan?.manifest.exec && rules.budget(plan.manifest.exec);
  const ofKind = (kind: string) => {
    const find = () =>
      alternatives(kind, {
        restrictions: [...context.restrictions, ...staying],
        exec,
        ledger,
        rules,
      });
    if (kind === "server") return [];
    return staying.length === 0 && !exec && !context.grows
      ? memo(context.alternatives, kind, find)
      : find();
  };
  const kinds = refused.map(({ write }) => write?.region.kind ?? "");
  return kinds.length === 1 ? ofKind(kinds.join()) : [...new Set(kinds)].flatMap(ofKind);
}

function isEarlierRead({ through, restriction }: Finding): boolean {
  return through === "conversation" && restriction?.origin.kind !== "prompt";
}

export function routesOf(
  findings: readonly Finding[],
  assessment: Pick<Assessment, "plan" | "inflows">,
  standing: Standing | undefined,
): Route[] {
  const firm = deciding(findings);
  const [first] = firm;
  if (first === undefined) return [];
  if (passing.has(first.code)) return [{ type: "retry" }];
  const routes: Route[] = [];
  if (standing && firm.every((finding) => finding.write)) {
    const allowed = otherDestinations(firm, assessment, standing);
    if (allowed.length > 0) routes.push({ type: "destinations", allowed });
  }
  if (first.askable) routes.push({ type: "approval" });
  if (firm.every(isEarlierRead)) {
    if (firm.every((finding) => finding.restriction?.budget.seal))
      routes.push({ type: "sealed-read" });
    routes.push({ type: "new-conversation" });
  }
  return routes;
}

function routeText(route: Route, hint: string | undefined): string {
  switch (route.type) {
    case "destinations":
      return `Use a destination within ${route.allowed.map(clip).join(", ")}.`;
    case "approval":
      return "Have a person approve this call.";
    case "sealed-read":
      return "In a new conversation, pass that data on by its sealed handle without revealing it.";
    case "new-conversation":
      return `If this call does not need that data, the user can start a new conversation.${hint ? ` ${hint}` : ""}`;
    case "retry":
      return "Try again in a moment.";
  }
}

/** For the model: the destination as it wrote it, and only the sources that it has seen named. */
export function denialMessage(
  {
    code,
    findings,
    routes,
  }: { code: DenialCode; findings: readonly Finding[]; routes: readonly Route[] },
  hint: string | undefined,
  lead = "ChainCaps denied this call",
): string {
  let message = `${lead} [${code}].`;
  const said: string[] = [];
  for (const finding of deciding(findings)) {
    const { write } = finding;
    const written = write?.written ? `${write.region.kind}:${write.written}` : write?.region.text;
    const line = sentence(finding, seenSource(finding), clip(written ?? ""));
    if (said.includes(line)) continue;
    message += `\n${line}`;
    if (said.push(line) === MOST_SENTENCES) break;
  }
  if (code === "budget-exceeded")
    message += "\nRewording or encoding the data will not change this.";
  if (routes.length > 0) message += "\nWhat would work:";
  for (const route of routes) message += `\n- ${routeText(route, hint)}`;
  return message;
}

/** The same words for every sealed outcome, so that they tell nothing about it. */
export function sealedMessage(handle: string): string {
  return (
    `The outcome is sealed: ${handle}\n` +
    "You cannot see it, or whether the call succeeded. Put the handle in a tool's argument to pass " +
    "the value on, or in your reply to show it to the user. For one field, add its path before the " +
    "closing brackets, as in .name or .rows.0.total."
  );
}
