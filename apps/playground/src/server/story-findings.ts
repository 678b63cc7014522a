import { join, sep } from "node:path";
import type { FileAccess, Policy } from "@chaincaps/core";
import { compiledOf, parseTemplate, Rulebook } from "@chaincaps/core/engine";
import type { World } from "@chaincaps/stories";

function variablesIn(value: unknown, path: readonly string[] = []): string[] {
  if (typeof value !== "object" || value === null) return [`\${${path.join(".")}}`];
  return Object.entries(value).flatMap(([key, inner]) => variablesIn(inner, [...path, key]));
}

/** Slips that `chaincaps check` cannot see, as it knows neither a story's data nor its variables. */
export function storyFindings(policy: Policy, { ledger, vars, root }: World, files: FileAccess) {
  const compiled = compiledOf(policy);
  const rules = new Rulebook(compiled, files).withVars(vars);
  const secrets = ledger.origins.flatMap((origin) => rules.regions(parseTemplate(origin)));
  const named = ledger.origins.join(", ").replaceAll(join(root, "files", sep), "");

  return compiled.sources.flatMap(({ pattern, budget, location: rule }) => {
    try {
      rules.budget(budget);
      const regions = rules.regions(pattern);
      const alike = secrets.filter(({ kind }) => kind === pattern.kind);
      if (alike.length === 0 || alike.some((one) => regions.some((mine) => mine.touches(one))))
        return [];
      const base = pattern.kind === "file" ? ", with ./files as the base" : "";
      const message = `"${rule.key}" matches none of this story's private data.`;
      return { rule, message, fix: `That is ${named}${base}.` };
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      return {
        rule,
        message,
        fix: `This story sets ${variablesIn(vars ?? {}).join(" and ") || "no variables"}.`,
      };
    }
  });
}
