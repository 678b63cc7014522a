import type { ScopeContext } from "../names/context.ts";
import { boundedMemo } from "../text/values.ts";
import { lexicalContext } from "./compile.ts";
import { BudgetCompiler } from "./compile-budget.ts";
import { compileManifest } from "./compile-manifest.ts";
import type { CompiledPolicy } from "./compiled.ts";
import { type Diagnostic, refuseMistakes } from "./diagnostic.ts";
import { objectDocument } from "./document.ts";
import type { BudgetInput, ManifestInput } from "./input.ts";
import { Site } from "./site.ts";
import type { BudgetSpec, Manifest } from "./specs.ts";
import { validate } from "./validate.ts";

/** Compiles manifests and budgets that an application or a protocol brings, under a policy's names. */
class Extras {
  readonly #policy: CompiledPolicy;
  readonly #context: ScopeContext;
  readonly #manifests = new Map<string, Manifest>();
  readonly #budgets = new Map<string, BudgetSpec>();

  constructor(policy: CompiledPolicy, files: ScopeContext["files"]) {
    this.#policy = policy;
    this.#context = lexicalContext(policy.kinds, files);
  }

  #compile<T>(
    section: string,
    value: unknown,
    step: (site: Site, budgets: BudgetCompiler) => T,
  ): T {
    const diagnostics: Diagnostic[] = [];
    const document = objectDocument({ version: 1, [section]: { given: value } }, "(application)");
    validate(document, diagnostics);
    refuseMistakes(diagnostics);
    const budgets = new BudgetCompiler(new Map(), this.#context, this.#policy.budgets);
    const compiled = step(new Site(document, [section, "given"], diagnostics), budgets);
    refuseMistakes(diagnostics);
    return compiled;
  }

  manifest(key: string, value: ManifestInput): Manifest {
    return boundedMemo(this.#manifests, 1000, JSON.stringify([key, value]), () =>
      this.#compile("tools", value, (site, budgets) =>
        compileManifest({ key, value, site }, budgets, this.#context),
      ),
    );
  }

  budget(value: BudgetInput): BudgetSpec {
    return boundedMemo(this.#budgets, 1000, JSON.stringify(value), () =>
      this.#compile("budgets", value, (site, budgets) => budgets.compile(value, site)),
    );
  }
}

const extras = new WeakMap<CompiledPolicy, Extras>();

export function compileExtra({
  policy,
  files,
}: {
  policy: CompiledPolicy;
  files: ScopeContext["files"];
}): Extras {
  const known = extras.get(policy) ?? new Extras(policy, files);
  extras.set(policy, known);
  return known;
}
