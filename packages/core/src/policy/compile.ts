import type { FileAccess } from "../files.ts";
import { isScopeless } from "../names/canonical.ts";
import type { ScopeContext } from "../names/context.ts";
import type { KindInput } from "../names/context.ts";
import { isAbsolutePath } from "../names/file-path.ts";
import { hasNumbers } from "../names/numbers.ts";
import { expand } from "../template/expand.ts";
import { parseTemplate, QUOTED } from "../template/parse.ts";
import { digest } from "../text/digest.ts";
import { BudgetCompiler, isBudgetName } from "./compile-budget.ts";
import { compileManifest } from "./compile-manifest.ts";
import type { CompiledPolicy } from "./compiled.ts";
import { type Diagnostic, isWarning } from "./diagnostic.ts";
import type { AssertionInput } from "./input.ts";
import type { Layer } from "./layers.ts";
import { type Entry, meaningOf, Merger } from "./merge.ts";
import { Site } from "./site.ts";
import { type SourceSpec, variablesOf } from "./specs.ts";
import { ToolTable } from "./tool-table.ts";

function compileKind({ key, value = {}, layer, site }: Entry<"kinds">): KindInput {
  if (!/^[a-z][\w-]*$/.test(key) || isScopeless(key)) {
    site.report(`"${key}" cannot be the name of a kind.`, 'Use a word such as "repo".', {
      key: true,
    });
  }
  for (const option of ["case", "uuid", "phone", "iban", "after", "digest"] as const) {
    if (value[option] !== undefined && ["file", "url", "email"].includes(key)) {
      site
        .at(option)
        .report(`How "${key}" compares is fixed.`, `Remove "${option}".`, { key: true });
    }
  }
  const leads = site.at("after").each(value.after?.length === 0 ? "" : value.after);
  for (const [, at] of leads.filter(([lead]) => /^ *$|[^\S ]/.test(lead)))
    at.report(
      "This is empty, or has an unusual space.",
      "Give the words that come before the name.",
    );
  if (value.after !== undefined && hasNumbers(value)) {
    const message = "A number is named by its shape, wherever it stands.";
    site.at("after").report(message, 'Remove "after".', { key: true });
  }
  if (value.storage === false && (key === "file" || key === "memory")) {
    site.at("storage").report(`"${key}" is always storage.`, 'Remove "storage".', { key: true });
  }
  if (value.linkedFromKnown !== undefined && key !== "url")
    site.at("linkedFromKnown").report('Only "url" has links.', "Remove it.", { key: true });
  const { base } = value;
  if (base === undefined) return value;
  if (key !== "file")
    site.at("base").report('Only "file" has a base.', "Remove it.", { key: true });
  if (isAbsolutePath(base) || base.startsWith("~")) return value;
  if (layer.directory === undefined) {
    site
      .at("base")
      .report("A relative base needs a policy file to start from.", "Make it absolute.");
  }
  return { ...value, base: `${layer.directory ?? ""}/${base}` };
}

/** Canonical forms without looking at the disk, which a policy's validity must not depend on. */
export function lexicalContext(kinds: ScopeContext["kinds"], files?: FileAccess): ScopeContext {
  const nothing = () => undefined;
  return { kinds, files: files && { ...files, inspect: nothing, list: () => [] } };
}

function sourceIdentity(key: string, context: ScopeContext): string {
  try {
    return expand(parseTemplate(key), {}, context)
      .map((target) => target.region.text)
      .join();
  } catch {
    return key;
  }
}

function toolKey({ key, layer, site }: Entry<"tools">): string {
  if (key.trim() !== key || key === "" || key.startsWith("/") || key.endsWith("/")) {
    site.report(`"${key}" is not a tool's name.`, 'Write "tool" or "server/tool".', { key: true });
  }
  site.warnOfLookAlike(key);
  const name = key.replace(QUOTED, "$2");
  return layer.server === undefined || name.includes("/") ? name : `${layer.server}/${name}`;
}

function compileAssertions(
  layers: readonly Layer[],
  diagnostics: Diagnostic[],
  context: ScopeContext,
) {
  return layers.flatMap(({ document, input }) =>
    (input.assert ?? []).flatMap((assertion: Partial<AssertionInput> | undefined, index) => {
      const { source, never } = assertion ?? {};
      const site = new Site(document, ["assert", index], diagnostics);
      site.at("source").templates(source, "source", context);
      site.at("never").templates(never, "pattern", context);
      return source && never ? [{ source, never, location: site.location(source) }] : [];
    }),
  );
}

/** Merges and compiles the layers. The result is sound only if no mistake was added. */
export function compile(
  layers: readonly Layer[],
  diagnostics: Diagnostic[],
  files: FileAccess | undefined,
): CompiledPolicy {
  const merger = new Merger(layers, diagnostics);
  const kindEntries = merger.one("kinds", (entry) => entry.key.toLowerCase());
  const kinds = new Map([...kindEntries].map(([name, entry]) => [name, compileKind(entry)]));
  const context = lexicalContext(kinds, files);

  const budgetEntries = merger.one("budgets");
  const compiler = new BudgetCompiler(budgetEntries, context);
  const budgets = new Map(
    [...budgetEntries].map(([name, { site }]) => {
      if (!isBudgetName(name)) {
        site.report(`"${name}" cannot be a budget's name.`, 'Use a word such as "internal".', {
          key: true,
        });
      }
      return [name, { location: site.location(name), budget: compiler.named(name, site) }];
    }),
  );

  // Two files may rule on one source: both then apply.
  const sourceEntries = [
    ...merger.all("sources", ({ key }) => sourceIdentity(key, context)).values(),
  ].flat();
  const sources = sourceEntries.flatMap(({ key, value, site }): SourceSpec[] => {
    const pattern = site.template(key, "source", context);
    const budget = compiler.compile(value, site);
    return pattern ? [{ location: site.location(key), pattern, budget }] : [];
  });

  const servers = merger.one("servers");
  const toolEntries = [...merger.one("tools", toolKey).values()];
  const manifests = toolEntries.map((entry) => compileManifest(entry, compiler, context));

  let hash: string | undefined;
  const meanings = (entries: Iterable<{ key: string; value: unknown }>) =>
    [...entries].map(({ key, value }) => JSON.stringify(key) + meaningOf(value)).sort();
  return {
    get hash() {
      if (hash !== undefined) return hash;
      const kindValues = [...kinds].map(([key, value]) => ({ key, value }));
      const sections = [
        kindValues,
        servers.values(),
        budgetEntries.values(),
        sourceEntries,
        toolEntries,
      ];
      return (hash = digest(JSON.stringify(sections.map(meanings))));
    },
    files: [...new Set(layers.flatMap((layer) => layer.path ?? []))],
    kinds,
    servers: new Map([...servers].map(([name, { value }]) => [name, value ?? {}])),
    budgets,
    sources: sources.filter((source) => source.pattern.kind !== "prompt"),
    prompt: sources.filter((source) => source.pattern.kind === "prompt"),
    tools: new ToolTable(manifests, servers.keys()),
    assertions: compileAssertions(layers, diagnostics, context),
    seals:
      sources.some((source) => source.budget.seal) ||
      manifests.some((one) => one.isolate || one.pass?.seal === true || one.declassifies),
    variables: variablesOf(
      sources,
      manifests,
      [...budgets.values()].map(({ budget }) => budget),
    ),
    namedKinds: compiler.namedKinds,
    bounds: compiler.bounds,
    warnings: diagnostics.filter(isWarning),
  };
}
