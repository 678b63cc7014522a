import type { Explanation, PolicyEdit } from "@chaincaps/analysis";
import { type DenialCode, type Reason, visible } from "@chaincaps/core";
import { describeList } from "../describe.ts";
import { style } from "../output.ts";
import { placeOf } from "./chain-lines.ts";
import { shellWord } from "./unguarded.ts";

const colours = { allow: "green", ask: "yellow", deny: "red" } as const;

/** What to do where no edit of `sources` would help. */
const advice: Partial<Record<DenialCode, string>> = {
  "exec-exceeded": 'Add the destination to the tool\'s "exec", in the manifest named above.',
  "unknown-tool": 'Give the tool a manifest. "chaincaps init" drafts one.',
  "missing-argument": "Pass the argument, or make its hole optional, as in {cc?}.",
  "ambiguous-argument":
    "Write the argument in its plain form. A relative path needs kinds.file.base.",
  "protected-path": "No policy lets a tool change the policy or the guard's state.",
  "budget-exceeded":
    'The limit comes from a manifest\'s "pass" or the application, not from a source.',
};

function reasonLines({ message, source }: Reason): string[] {
  const rule = source && `    ${placeOf(source.rule) ?? "the policy"}: ${visible(source.rule.key)}`;
  return [`  ${visible(message)}`, ...(rule ? [rule] : [])];
}

function editLines(edit: PolicyEdit): string[] {
  const flow = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
    if (typeof value !== "object" || value === null) return JSON.stringify(value);
    return `{ ${Object.entries(value)
      .map(([key, inner]) => `${key}: ${flow(inner)}`)
      .join(", ")} }`;
  };
  return Object.entries<object>(edit).flatMap(([section, entries]) => [
    `  ${section}:`,
    ...Object.entries(entries).map(
      ([key, value]) => `    ${visible(`${JSON.stringify(key)}: ${flow(value)}`)}`,
    ),
  ]);
}

function forgetLines(resources: readonly string[]): string[] {
  return [
    "What was read has a stored label, which no edit of the policy lifts. If it holds nothing that must stay restricted, clear it:",
    ...resources.map((resource) => `  chaincaps forget ${shellWord(visible(resource))}`),
    "",
  ];
}

export function explanationLines(explanation: Explanation): string[] {
  const { tool, verdict, code, manifest, origins, destinations, reasons, edit, skipped } =
    explanation;
  const lines = [
    `${style(colours[verdict], verdict)}: ${visible(tool)}${code ? ` [${code}]` : ""}`,
  ];
  if (manifest) lines.push(`  manifest: ${placeOf(manifest) ?? visible(manifest.key)}`);
  if (origins.length > 0) lines.push(`  reads: ${describeList(origins, 8)}`);
  if (destinations.length > 0) lines.push(`  writes: ${describeList(destinations, 8)}`);
  if (skipped.length > 0)
    lines.push(`  Earlier call ${skipped.join(", ")} was not allowed, and counts for nothing.`);
  const notes = (explanation.notes ?? []).map(({ message }) => `  ${visible(message)}`);
  if (verdict === "allow") return [...lines, ...notes];
  lines.push("", "Why:", ...reasons.flatMap(reasonLines), ...notes, "");
  const cause = reasons.find((one) => one.code === "ambiguous-argument")?.code ?? code;
  const { forget } = explanation;
  if (!edit && !forget)
    return [...lines, (cause && advice[cause]) ?? "No edit of the sources would allow it."];
  if (forget) lines.push(...forgetLines(forget));
  if (edit) {
    const guess = edit.tools ? ", with a manifest that is a guess" : "";
    lines.push(
      `The narrowest edit that ${forget ? "then " : ""}allows it${guess}:`,
      ...editLines(edit),
      "",
    );
  }
  return [
    ...lines,
    'The edit applies only to later reads, so start a new chat. Behind a proxy, run "chaincaps reset" too.',
  ];
}
