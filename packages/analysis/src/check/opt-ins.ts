// What a policy gives away on purpose, or perhaps by oversight.
import type { RuleLocation } from "@chaincaps/core";
import {
  argumentsOf,
  budgetsOf,
  type CompiledPolicy,
  type Template,
  visitedArgument,
} from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { mayFollowLinks } from "../flows/bindings.ts";
import type { Model } from "../flows/model.ts";
import type { Tool } from "../flows/tool.ts";
import { type Finding, someOf } from "./finding.ts";

/** The first rule in use that has each pattern with this bound scope, by the pattern's kind. */
function rulesWith(policy: CompiledPolicy, bound: Template["bound"], lists: ("allow" | "ask")[]) {
  const manifests = [...policy.tools.manifests.values()].flatMap((manifest) =>
    budgetsOf(manifest).map((budget) => ({ budget, location: manifest.location })),
  );
  const rules = new Map<string, RuleLocation>();
  for (const { budget, location } of [...policy.sources, ...policy.prompt, ...manifests]) {
    for (const { pattern } of lists.flatMap((list) => budget[list]))
      if (pattern.bound === bound && !rules.has(pattern.kind)) rules.set(pattern.kind, location);
  }
  return rules;
}

export function unboundedReleases({ compiled }: Model): Finding[] {
  return [...compiled.tools.manifests.values()]
    .filter(({ declassifies }) => declassifies && declassifies.output === undefined)
    .map(({ location: rule }) => ({
      code: "unbounded-release",
      severity: "warning",
      message: `${rule.key} declassifies without "output", so any text that it returns is released, the whole secret included.`,
      fix: 'Add "output": boolean, number, a list of answers, or "kind:$known".',
      tool: rule.key,
      rule,
    }));
}

export function namedSecrets({ compiled }: Model): Finding[] {
  return [...rulesWith(compiled, "named", ["allow"])].flatMap(([kind, rule]): Finding[] => {
    const { digest, after } = compiled.kinds.get(kind) ?? {};
    if (!digest || after !== undefined) return [];
    const message = `"${kind}:$named" holds any word of the user's message, so an attacker can pick one as the new ${kind}.`;
    const fix = `Give the kind an "after", such as "${kind} to '", or move it to "ask".`;
    return [{ code: "named-secret", severity: "warning", message, fix, rule }];
  });
}

function sentArguments(tool: Tool): Finding[] {
  const { unsent, writes, location: rule } = tool.manifest;
  const visited = writes.map(visitedArgument);
  return argumentsOf(tool)
    .filter(({ path, name }) => path === name && !visited.includes(name) && !unsent.includes(name))
    .map(({ name, required }) => ({
      code: "unusable-link",
      severity: "warning",
      message: `"url:$linked" serves no call of ${fullName(tool)} ${required ? `at all, as it needs` : "that gives"} the argument "${name}".`,
      fix: `If the tool sends "${name}" to nobody, list it under "unsent".`,
      tool: fullName(tool),
      argument: name,
      rule,
    }));
}

export function linkedPages({ compiled, tools }: Model): Finding[] {
  const rule = rulesWith(compiled, "linked", ["allow", "ask"]).get("url");
  if (!rule) return [];
  const followers = tools.filter((tool) =>
    tool.writes.some((template) => mayFollowLinks({ tool, template })),
  );
  if (followers.length === 0) {
    const message =
      '"url:$linked" serves no tool: none has both a cap and a write such as "url:{url}".';
    const fix = 'Give the tool that fetches pages a "cap".';
    return [{ code: "unusable-link", severity: "warning", message, fix, rule }];
  }
  const caps = someOf(followers.map((tool) => `${fullName(tool)}: ${tool.manifest.cap}`));
  const isWider = compiled.kinds.get("url")?.linkedFromKnown === true;
  const sites = `a site that the user names${isWider ? ' or, by "linkedFromKnown", that a result vouches for' : ""}`;
  return [
    {
      code: "linked-pages",
      severity: "warning",
      message: `"url:$linked" gives away which links are followed on ${sites}: a few bits a call, up to the cap (${caps}).`,
      fix: "Keep the caps low, and leave it out of the budgets of data where a few bits matter.",
      rule,
    },
    ...followers.flatMap(sentArguments),
  ];
}
