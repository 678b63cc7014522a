import type { FileAccess, Policy, RuleLocation } from "@chaincaps/core";
import { compiledOf, localFiles } from "@chaincaps/core/engine";
import { type ToolRegistry, toolsOf } from "../catalog/catalog.ts";
import { type Flow, flowsOf, originsOf } from "../flows/flows.ts";
import { Model } from "../flows/model.ts";
import { checkAssertions } from "./assertions.ts";
import type { Finding } from "./finding.ts";
import { misspelledKinds } from "./kinds.ts";
import { checkManifests, withServers } from "./manifests.ts";
import { linkedPages, namedSecrets, unboundedReleases } from "./opt-ins.ts";
import {
  bareFolders,
  deadRules,
  falseWildcards,
  unlabelledHistory,
  wildcardBudgets,
} from "./rules.ts";
import { uncoveredOrigins, unusableTools } from "./tools.ts";

export interface CheckOptions {
  /** The tools that there are. Without them, manifests cannot be compared with schemas. */
  readonly tools?: ToolRegistry | undefined;
  /** Where to see whether a pattern names a folder. By default on this machine's disk. */
  readonly files?: FileAccess | undefined;
}

export interface CheckReport {
  /** Whether no finding is an error. */
  readonly ok: boolean;
  /** The prompt, each rule of `sources`, and the default. One with no flow reaches nothing. */
  readonly sources: readonly RuleLocation[];
  readonly flows: readonly Flow[];
  /** Errors first. */
  readonly findings: readonly Finding[];
}

function isFolder(path: string, files = localFiles()): boolean {
  try {
    return files?.inspect(path)?.type === "directory";
  } catch {
    return false;
  }
}

function unlabelledStorage(flows: readonly Flow[]): Finding[] {
  const byKind = new Map<string, Finding>();
  for (const { source, destination, through, chain } of flows) {
    const kind = through?.split(":", 1)[0];
    if (kind === undefined || byKind.has(kind)) continue;
    byKind.set(kind, {
      code: "unlabelled-storage",
      severity: "warning",
      message: `Data from "${source.key}" can be left in "${kind}", and a later conversation can send it on to "${destination}".`,
      fix: `Add "kinds: { ${kind}: { storage: true } }", so that its label stays with it.`,
      rule: source,
      chain,
    });
  }
  return [...byKind.values()];
}

/**
 * Finds where each source's data can go, and the mistakes in a policy. No tool runs.
 *
 * @example
 * const { ok, findings } = await checkPolicy(loadPolicy("chaincaps.yaml"), { tools });
 */
export async function checkPolicy(
  policy: Policy,
  options: CheckOptions = {},
): Promise<CheckReport> {
  const compiled = compiledOf(policy);
  const tools = withServers(compiled, toolsOf(options.tools ?? []));
  const model = new Model(policy, tools);
  const declared = tools.length > 0 ? new Model(policy, [], model.placeholders) : model;
  const origins = originsOf(model);
  const flows: Flow[] = [];
  for (const origin of origins) flows.push(...(await flowsOf(model, origin)));
  const all = [
    ...(await checkAssertions(model)),
    ...checkManifests(compiled, tools),
    ...falseWildcards(model),
    ...deadRules(declared),
    ...bareFolders(model, (path) => isFolder(path, options.files)),
    ...unlabelledStorage(flows),
    ...wildcardBudgets(model),
    ...unlabelledHistory(model),
    ...unboundedReleases(model),
    ...namedSecrets(model),
    ...linkedPages(model),
    ...misspelledKinds(compiled),
    ...uncoveredOrigins(model),
    ...(await unusableTools(model)),
  ];
  const errors = all.filter(({ severity }) => severity === "error");
  return {
    ok: errors.length === 0,
    sources: origins.map(({ rule }) => rule),
    flows,
    findings: [...errors, ...all.filter(({ severity }) => severity !== "error")],
  };
}
