import { type Budget, DEFAULT_RULE, memo } from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { caseOf, verdictOf } from "../flows/chain.ts";
import { isFolderRead, namedBy } from "../flows/complete.ts";
import { likelyCalls } from "../flows/entries.ts";
import { blindFiles, type Model } from "../flows/model.ts";
import { signatureOf, type Tool } from "../flows/tool.ts";
import { replay } from "../replay/replay.ts";
import { type Finding, someOf } from "./finding.ts";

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

/** Why no call of a tool can run even in a clean conversation, if that is so. */
async function obstacle(model: Model, tool: Tool) {
  const isBound = ({ allow, ask }: Budget) => [...allow, ...ask].some((one) => one.bound);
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
