// What a verdict's reasons leave unsaid. A note quotes the policy and canonical names, never a value.
import type { Decision, RuleLocation } from "@chaincaps/core";
import {
  type CallInputs,
  type Clause,
  type Condition,
  expandClause,
  inputsOf,
  isMissing,
  isRecord,
  itemsOf,
  type Manifest,
  NO_RESULT,
  type Resolved,
  type Rulebook,
  visitedArgument,
} from "@chaincaps/core/engine";
import { truthOf } from "../flows/conditions.ts";

/** Something beyond the budgets that bore on a verdict. */
export interface Note {
  readonly about: "condition" | "cap" | "doubt" | "linked" | "edit" | "log";
  readonly message: string;
}

/** A judged call. One from a log has no arguments, and so is not `resolved`. */
export interface Subject extends Pick<Decision, "reasons" | "destinations"> {
  readonly origins: readonly string[];
  readonly rules: Rulebook;
  readonly manifest: Manifest;
  readonly resolved: Resolved | undefined;
  readonly result?: unknown;
}

function describe(condition: Condition): string {
  const { from, path } = condition.field;
  const name = (from === "args" ? path : [from, ...path]).join(".");
  if (condition.test === "over") return `${name} is over ${condition.limit}`;
  const list =
    condition.test === "within"
      ? condition.budget.allow.map(({ pattern }) => pattern.text)
      : condition.literals.map((literal) => JSON.stringify(literal));
  const shown =
    list.slice(0, 6).join(" or ") + (list.length > 6 ? ` or ${list.length - 6} more` : "");
  return `${name} ${{ is: "is", not: "is not", has: "has", within: "is within" }[condition.test]} ${shown}`;
}

const UNDECIDED =
  "A value is undecided if it is missing, sealed, of another type, nearly a listed one, or a list that disagrees.";

function conditionNote(subject: Subject, clause: Clause, use: "read" | "write"): string[] {
  const { rules, resolved, result } = subject;
  const { when = [], kind } = clause;
  const what = `The ${use} "${clause.text}"`;
  const all = (conditions: readonly Condition[]) => `"${conditions.map(describe).join(" and ")}"`;
  if (!resolved) {
    const names = use === "read" ? subject.origins : subject.destinations;
    if (!names.some((name) => name === kind || name.startsWith(`${kind}:`))) return [];
    return [
      `${what} applies if ${all(when)} holds or is undecided. A record holds no arguments to tell which.`,
    ];
  }
  const items = result === undefined ? [] : itemsOf(result);
  const rows = (items.length > 0 ? items : [NO_RESULT]).map((item) =>
    when.map((one) => truthOf(one, inputsOf(resolved, rules, use, item), rules)),
  );
  const applying = rows.filter((truths) => !truths.includes(false));
  if (applying.length === 0) return [`${what} does not apply, as ${all(when)} does not hold.`];
  if (applying.some((truths) => truths.every(Boolean)))
    return [`${what} applies, as ${all(when)} holds.`];
  const open = when.filter((_, at) => applying.some((truths) => truths[at] === undefined));
  return [`${what} applies to be safe, as ${all(open)} is undecided. ${UNDECIDED}`];
}

function doubtsIn({ rules, resolved }: Subject, clause: Clause, use: CallInputs["use"]): string[] {
  if (!resolved) return [];
  return expandClause(clause, inputsOf(resolved, rules, use), rules).flatMap(({ doubt, region }) =>
    doubt
      ? `The value for "${clause.text}" ${doubt.problem}, so it counts as a ${use} of ${region.text}.`
      : [],
  );
}

function refusedDoubts({ reasons }: Subject): string[] {
  return reasons.flatMap(({ code, destination, source }) => {
    const region = destination ?? source?.origin;
    if (code !== "ambiguous-argument" || region === undefined) return [];
    return `An argument in doubt made this call need ${region}. No edit is offered, as it might open more than was meant.`;
  });
}

function capNote({ manifest: { cap }, reasons }: Subject): string[] {
  if (
    cap === undefined ||
    !reasons.some(({ code, askable }) => code === "limit-exceeded" && askable)
  )
    return [];
  return [
    `The conversation has used up the manifest's "cap: ${cap}", which sub-agents and all tools under its key share. Raise it, approve the call, or start a new conversation.`,
  ];
}

function whyNotLinked({ manifest, resolved }: Subject): string {
  const visited = manifest.writes.flatMap((clause) => visitedArgument(clause) ?? []);
  if (visited.length === 0) return "the tool takes no whole argument as the URL to visit";
  if (manifest.cap === undefined) return 'the tool has no "cap"';
  const unlinked =
    "no page that the user named, or that was reached from one, links to exactly this URL on its own site";
  if (!resolved) return `either it gave an argument that is not "unsent", or ${unlinked}`;
  const given = Object.entries(isRecord(resolved.args) ? resolved.args : {})
    .filter(([name, value]) => !isMissing(value) && !manifest.unsent.includes(name))
    .map(([name]) => name);
  const url = visited.find((name) => given.includes(name));
  const extra = given.filter((name) => name !== url).map((name) => `"${name}"`);
  return extra.length > 0
    ? `beside the URL it gives ${extra.join(", ")}, which "unsent" does not list`
    : unlinked;
}

function linkedNote(subject: Subject): string[] {
  const { sources, prompt, tools } = subject.rules.policy;
  const budgetsAt = ({ key }: RuleLocation) => [
    ...[...sources, ...prompt]
      .filter(({ location }) => location.key === key)
      .map((one) => one.budget),
    tools.manifests.get(key)?.pass,
    tools.manifests.get(key)?.declassifies?.to,
  ];
  const couldHelp = subject.reasons
    .filter(({ destination }) => destination?.startsWith("url:"))
    .flatMap(({ source }) => (source ? budgetsAt(source.rule) : subject.manifest.exec))
    .some((budget) => budget?.allow.some(({ pattern }) => pattern.bound === "linked"));
  return couldHelp ? [`"url:$linked" does not serve this call: ${whyNotLinked(subject)}.`] : [];
}

export function notesOn(subject: Subject): Note[] {
  const { reads, writes } = subject.manifest;
  const eachClause = (note: (clause: Clause, use: "read" | "write") => string[]) =>
    [...reads, ...writes].flatMap((clause) => {
      try {
        return note(clause, reads.includes(clause) ? "read" : "write");
      } catch {
        // The arguments do not fit this clause, and the verdict's own reason says so.
        return [];
      }
    });
  const notes = (about: Note["about"], messages: string[]) =>
    [...new Set(messages)].slice(0, 8).map((message) => ({ about, message }));
  return [
    ...notes(
      "condition",
      eachClause((clause, use) => (clause.when ? conditionNote(subject, clause, use) : [])),
    ),
    ...notes("doubt", [
      ...refusedDoubts(subject),
      ...eachClause((clause, use) => doubtsIn(subject, clause, use)),
    ]),
    ...notes("cap", capNote(subject)),
    ...notes("linked", linkedNote(subject)),
  ];
}
