import type { ScopeContext } from "../names/context.ts";
import { listOf } from "../text/values.ts";
import type { BudgetCompiler } from "./compile-budget.ts";
import { compileClauses } from "./compile-clauses.ts";
import type { ClauseKey, ManifestInput } from "./input.ts";
import type { Role, Site } from "./site.ts";
import { type Declassifier, fieldsOf, type Manifest } from "./specs.ts";

function outputOf(input: NonNullable<ManifestInput["declassifies"]>): Declassifier["output"] {
  const { output } = input;
  if (typeof output !== "string" || output === "boolean" || output === "number") return output;
  return { known: output.slice(0, output.indexOf(":")) };
}

export function compileManifest(
  { key, value: input = {}, site }: { key: string; value: ManifestInput | undefined; site: Site },
  budgets: BudgetCompiler,
  context: ScopeContext,
): Manifest {
  const ceiling = (name: "exec" | "pass") =>
    input[name] === undefined ? undefined : budgets.compile(input[name], site.at(name));
  const { declassifies, dispatch } = input;
  if (dispatch && Object.values(input).filter((field) => field !== undefined).length > 1) {
    const message =
      "A tool that dispatches is judged as the tool that it names, and by nothing else.";
    site.at("dispatch").report(message, "Remove its other keys.", { key: true });
  }
  const clauses = (name: ClauseKey, role: Role) =>
    compileClauses(site.at(name), input[name], { role, budgets, context });
  const shows = clauses("shows", "read").map((one) => ({
    ...one,
    isShown: true,
    usesResult: true,
  }));
  const partial = clauses("mayRead", "read").map((one) => ({ ...one, isPartial: true }));
  const reads = [...clauses("reads", "read"), ...partial, ...shows];
  const writes = clauses("writes", "write");
  const fields = [...reads, ...writes].flatMap(fieldsOf);
  return {
    location: site.location(key),
    reads,
    writes,
    labels: input.labels === undefined ? undefined : clauses("labels", "write"),
    argumentNames: new Set(fields.flatMap(({ from, path }) => (from === "args" ? path : []))),
    readers: clauses("readers", "reader"),
    vouches: clauses("vouches", "reader"),
    cap: input.cap,
    unsent: listOf(input.unsent),
    exec: ceiling("exec"),
    pass: ceiling("pass"),
    isolate: input.isolate ?? false,
    declassifies: declassifies && {
      from: site.at("declassifies", "from").templates(declassifies.from, "pattern", context),
      to: budgets.compile(declassifies.to, site.at("declassifies", "to")),
      output: outputOf(declassifies),
    },
    dispatch,
  };
}
