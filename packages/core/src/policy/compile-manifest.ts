import type { ScopeContext } from "../names/context.ts";
import type { BudgetCompiler } from "./compile-budget.ts";
import type { ManifestInput } from "./input.ts";
import type { Site } from "./site.ts";
import type { Manifest } from "./specs.ts";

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
  const reads = site.at("reads").templates(input.reads, "read", context);
  const writes = site.at("writes").templates(input.writes, "write", context);
  const fields = [...reads, ...writes].flatMap(({ holes }) => holes.flatMap((hole) => hole.fields));
  return {
    location: site.location(key),
    reads,
    writes,
    argumentNames: new Set(fields.flatMap(({ from, path }) => (from === "args" ? path : []))),
    readers: site.at("readers").templates(input.readers, "reader", context),
    vouches: site.at("vouches").templates(input.vouches, "reader", context),
    exec: ceiling("exec"),
    pass: ceiling("pass"),
    isolate: input.isolate ?? false,
    declassifies: declassifies && {
      from: site.at("declassifies", "from").templates(declassifies.from, "pattern", context),
      to: budgets.compile(declassifies.to, site.at("declassifies", "to")),
      output: declassifies.output,
    },
    dispatch,
  };
}
