// A manifest's templates, with their conditions.
import type { ScopeContext } from "../names/context.ts";
import { type Field, parseField, SyntaxProblem } from "../template/parse.ts";
import { isList, listOf } from "../text/values.ts";
import { type BudgetCompiler, isBudgetName } from "./compile-budget.ts";
import type { ConditionInput, ManifestInput, TemplateInput } from "./input.ts";
import type { Role, Site } from "./site.ts";
import type { Clause, Condition } from "./specs.ts";

interface Compiling {
  readonly role: Role;
  readonly budgets: BudgetCompiler;
  readonly context: ScopeContext;
}

function fieldAt(site: Site, path: string, role: Role): Field | undefined {
  try {
    const field = parseField(path);
    if (role !== "write" || field.from !== "result") return field;
    const message = "A write is checked before the tool runs, so it cannot depend on the result.";
    site.report(message, "Test an argument.", { key: true });
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    site.report(error.message, "Write a hole's path without braces, like order.amount.", {
      key: true,
    });
  }
  return undefined;
}

function conditionsOn(field: Field, input: ConditionInput, site: Site, compiling: Compiling) {
  const { over, within } = input;
  const conditions: Condition[] = [];
  for (const test of ["is", "not", "has"] as const) {
    if (input[test] !== undefined) conditions.push({ field, test, literals: listOf(input[test]) });
  }
  if (over !== undefined) conditions.push({ field, test: "over", limit: over });
  if (within !== undefined) {
    for (const [text, at] of site.at("within").each(within)) {
      // This reports a bound scope, which no condition can test.
      if (!isBudgetName(text.trim())) at.template(text, "pattern", compiling.context);
      else
        for (const { pattern } of compiling.budgets.named(text.trim(), at).allow)
          at.warnOfLookAlike(pattern.written, pattern.kind);
    }
    const budget = compiling.budgets.compile(within, site.at("within"));
    conditions.push({ field, test: "within", budget });
  }
  const isEmpty = (value: unknown) => isList(value) && value.length === 0;
  if (Object.keys(input).length === 0 || Object.values(input).some(isEmpty))
    site.report("This condition tests nothing.", 'Give it "is", "not", "has", "over" or "within".');
  return conditions;
}

function clausesAt(site: Site, input: TemplateInput | undefined, compiling: Compiling): Clause[] {
  const { role, context } = compiling;
  if (typeof input !== "object") return site.templates(input, role, context);
  // A part that has the wrong shape is left undefined, and has been reported.
  const { scope, when: keys } = input as Partial<typeof input>;
  const when = Object.entries<ConditionInput | undefined>(keys ?? {}).flatMap(([path, tests]) => {
    const field = fieldAt(site.at("when", path), path, role);
    return field && tests ? conditionsOn(field, tests, site.at("when", path), compiling) : [];
  });
  if (keys && Object.keys(keys).length === 0)
    site.at("when").report("There is no condition here.", "Add one, or write the template alone.");
  const testsResult = when.some(({ field }) => field.from === "result");
  return site
    .at("scope")
    .templates(scope, role, context)
    .map((template) => ({ ...template, when, usesResult: template.usesResult || testsResult }));
}

export function compileClauses(site: Site, input: ManifestInput["reads"], compiling: Compiling) {
  return listOf(input).flatMap((one, index) =>
    clausesAt(isList(input) ? site.at(index) : site, one, compiling),
  );
}
