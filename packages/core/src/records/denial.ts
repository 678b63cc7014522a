import type { Reason, Route } from "../api/decision.ts";
import { isExcepted } from "../budget/budget.ts";
import { type DenialCode, isChainCapsError } from "../errors.ts";
import { deciding, type Finding } from "../kernel/findings.ts";
import { DEFAULT_RULE } from "../plan/rulebook.ts";
import type { Doubt } from "../scope/target.ts";
import { visible } from "../text/visible.ts";

const MOST_REASONS = 16;
const MOST_SENTENCES = 3;

/** An error as a reason for denial. Only our own messages are known to hold no data. */
export function findingOf(error: unknown): Finding {
  if (!isChainCapsError(error)) {
    const name = error instanceof Error ? error.constructor.name : typeof error;
    return { code: "guard-error", askable: false, message: `The guard failed (${name}).` };
  }
  const isMisuse = ["invalid-policy", "invalid-input", "missing-conversation"].includes(error.code);
  const code = isMisuse ? "guard-error" : (error.code as DenialCode);
  return { code, askable: false, message: error.message };
}

/** Why the call was judged by more than it may have meant, if that is what stands in its way. */
function doubtOf({ write, read }: Finding): Doubt | undefined {
  return write?.doubt ?? read?.doubt;
}

function ownCode(finding: Finding): DenialCode {
  return doubtOf(finding) ? "ambiguous-argument" : finding.code;
}

export function codeOf(findings: readonly Finding[]): DenialCode | undefined {
  const [first] = deciding(findings);
  return first && (first.askable ? "approval-required" : ownCode(first));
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
  const doubt = doubtOf(finding);
  const plain = plainSentence(finding, source, destination);
  if (doubt === undefined) return plain;
  return `A value ${doubt.problem}, so every way of reading it counts. ${plain}`;
}

function plainSentence(finding: Finding, source: string, destination: string): string {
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
      const { askable, write, restriction, through } = finding;
      const message = sentence(finding, restriction?.origin.text ?? "", write?.region.text ?? "");
      return {
        code: ownCode(finding),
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
  return through === "sealed" ? "a sealed value" : "a restricted origin behind an earlier result";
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

interface Wording {
  readonly routes?: readonly Route[];
  /** How a new conversation is started. */
  readonly hint?: string | undefined;
  readonly lead?: string;
}

/** For the model: the destination as it wrote it, and only the sources that it has seen named. */
export function denialMessage(
  findings: readonly Finding[],
  { routes = [], hint, lead = "ChainCaps denied this call" }: Wording = {},
): string {
  const code = codeOf(findings) ?? "approval-required";
  let message = `${lead} [${code}].`;
  const said: string[] = [];
  for (const finding of deciding(findings)) {
    const { write } = finding;
    // A file's canonical name may tell where a link leads, so the model hears only its own words.
    const isPlain = write?.written && (!write.doubt || write.region.kind === "file");
    const written = isPlain ? `${write.region.kind}:${write.written}` : write?.region.text;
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

export function withheldMessage(findings: readonly Finding[]): string {
  // Which origin it was came from the result, so the model may not hear it.
  const message = "It holds data that may not be shown to the model.";
  const told = findings.map((one) => (one.restriction ? { ...one, message } : one));
  return denialMessage(told, { lead: "The tool ran, but ChainCaps withheld its result" });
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
