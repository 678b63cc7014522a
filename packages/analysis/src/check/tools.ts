import { DEFAULT_RULE, memo } from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { caseOf, verdictOf } from "../flows/chain.ts";
import { complete, isFolderRead, namedBy } from "../flows/complete.ts";
import { DraftCall } from "../flows/draft-call.ts";
import { entryBy } from "../flows/entries.ts";
import { blindFiles, type Model, signatureOf, type Tool } from "../flows/model.ts";
import { meet } from "../flows/regions.ts";
import { replay } from "../replay/replay.ts";
import type { Finding } from "./finding.ts";

function someOf(names: readonly string[]): string {
  const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
  return names.slice(0, 3).join(", ") + more;
}

/** Origins of which no source matches any part, so that all of them get `[display]`. */
export function uncoveredOrigins(model: Model): Finding[] {
  const uncovered = model.tools
    .flatMap((tool) => model.usesOf(tool, "reads"))
    .filter(({ region }) => !/^(\*|prompt)$/.test(region.kind))
    .filter(({ region }) => model.rules.touching(region).length === 0);
  return [...Map.groupBy(uncovered, ({ region }) => region.kind).values()].map((uses) => {
    const regions = [...new Set(uses.map(({ region }) => `"${region.text}"`))];
    const readers = [...new Set(uses.map(({ tool }) => fullName(tool)))];
    return {
      code: "uncovered-origin",
      severity: "warning",
      message: `No source covers ${someOf(regions)} (${someOf(readers)}), so after such a read the agent can only reply.`,
      fix: 'Add it under "sources", with where its data may go.',
      rule: DEFAULT_RULE,
    };
  });
}

const MAX_CALLS = 16;

function* likelyCalls(model: Model, tool: Tool): Generator<DraftCall> {
  yield complete(model, new DraftCall(tool), []);
  for (const use of model.usesOf(tool, "reads")) {
    for (const rule of model.rules.touching(use.region).slice(0, MAX_CALLS)) {
      const [origin] = meet(use.region, rule.region).flatMap((part) => model.sample(part) ?? []);
      const read = origin && entryBy(model, use, origin)?.read;
      if (read) yield read;
    }
  }
}

/** Why no call of a tool can run even in a clean conversation, if that is so. */
async function obstacle(model: Model, tool: Tool) {
  const isBound = ({ allow }: { allow: readonly { bound?: unknown }[] }) =>
    allow.some((one) => one.bound);
  // Whether a bound scope lets a call through depends on the conversation.
  if (model.rules.prompt().some(({ budget }) => isBound(budget))) return undefined;
  if (
    tool.manifest.dispatch ||
    (tool.manifest.exec && isBound(model.rules.budget(tool.manifest.exec)))
  )
    return;
  const cases = [];
  for (const call of likelyCalls(model, tool)) {
    const example = caseOf(model, [call.step]);
    if ((await verdictOf(model, [example])) !== "deny") return undefined;
    // What a folder brings in depends on the files that are in it.
    if (namedBy(model, call, tool.manifest.reads)?.some(({ region }) => isFolderRead(region)))
      return;
    cases.push(example);
  }
  const replayed = cases[0] && (await replay(model.policy, cases[0], { files: blindFiles }));
  return replayed?.steps[0]?.reasons[0];
}

export async function unusableTools(model: Model): Promise<Finding[]> {
  const alike = new Map<string, Tool[]>();
  for (const tool of model.tools) memo(alike, signatureOf(tool), () => []).push(tool);
  const findings: Finding[] = [];
  for (const [first, ...others] of alike.values()) {
    const reason = first && (await obstacle(model, first));
    if (!reason) continue;
    findings.push({
      code: "unusable-tool",
      severity: "warning",
      message: `${someOf([first, ...others].map(fullName))} cannot run even in a new conversation. ${reason.message}`,
      fix: 'If it should, "chaincaps explain" gives the narrowest edit.',
      tool: fullName(first),
      rule: reason.source?.rule.file === undefined ? first.manifest.location : reason.source.rule,
    });
  }
  return findings;
}
