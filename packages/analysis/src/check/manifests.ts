import { isChainCapsError, type RuleLocation } from "@chaincaps/core";
import { closest, type CompiledPolicy, type Manifest, memo } from "@chaincaps/core/engine";
import { type CatalogTool, fullName } from "../catalog/catalog.ts";
import { guessManifest, SENDS_QUERY, sharedRecords } from "../infer/manifest.ts";
import { isHarmless, roleOf } from "../infer/tool-role.ts";
import { readVerbs } from "../infer/verbs.ts";
import { wordsOf } from "../infer/words.ts";
import { deadConditions } from "./conditions.ts";
import { type Finding, isFromPack } from "./finding.ts";
import { objectArguments, uncoveredArguments, unknownArguments } from "./manifest-arguments.ts";

/** A tool that writes may also pass on, or answer with, something that was stored. */
function missingReads(tool: CatalogTool, rule: RuleLocation): Finding[] {
  const { verb = "" } = roleOf(tool);
  const reads = guessManifest(tool).reads.filter((read) => !/^action:|\?/.test(read));
  if (reads.length === 0) return [];
  const passesOn =
    reads.includes("*") ||
    sharedRecords(tool).length > 0 ||
    /^(share|forward|copy|move|export|upload)$/.test(verb);
  const what = passesOn ? "passes on" : "may answer with";
  return [
    {
      code: "role-mismatch",
      severity: passesOn ? "error" : "warning",
      message: `${fullName(tool)} ${what} what it works on, but its manifest has no reads.`,
      fix: `Add reads such as ${JSON.stringify(reads)}.`,
      tool: fullName(tool),
      rule,
    },
  ];
}

/** A name or description that says the opposite of the manifest. */
function roleMismatches(manifest: Manifest, tool: CatalogTool): Finding[] {
  const { does, evidence, verb } = roleOf(tool);
  const { reads, writes, pass, isolate, declassifies, location: rule } = manifest;
  const name = fullName(tool);
  const common = { code: "role-mismatch", tool: name, rule } as const;
  if (isolate || declassifies) return [];
  const guess = guessManifest(tool);
  if (writes.length === 0 && (does === "change" || guess.reason === SENDS_QUERY)) {
    // An API that searches by POST names the tool after the method.
    const isPostedRead = verb === "post" && wordsOf(tool.name).some((word) => readVerbs.has(word));
    const isSure = does === "change" && /name|arguments/.test(evidence) && !isPostedRead;
    const message = `${name} ${guess.reason}, but its manifest has no writes.`;
    const fix = `Add writes: ${JSON.stringify(guess.writes)}.`;
    return [{ ...common, severity: isSure ? "error" : "warning", message, fix }];
  }
  const mayVanish = writes.every(({ holes }) =>
    holes.some((hole) => hole.optional || hole.filters.includes("links")),
  );
  if (does === "change" && evidence === "name" && mayVanish) {
    const message = `${name} ${guess.reason}, but a call with no optional argument and no link writes nothing, so it is never checked.`;
    return [{ ...common, severity: "error", message, fix: "Add a write that every call makes." }];
  }
  if (reads.length > 0 || pass || isHarmless(tool)) return [];
  if (does !== "read") return writes.length > 0 ? missingReads(tool, rule) : [];
  const message = `${name} reads, by its ${evidence}, but its manifest has no reads, so what it returns is unrestricted.`;
  const fix = `Add reads: ${JSON.stringify(guess.reads)}. If the data is public, give that source "*".`;
  return [{ ...common, severity: evidence === "name" ? "error" : "warning", message, fix }];
}

/** What is wrong with one manifest, given the tools that it stands for. */
export function lintManifest(manifest: Manifest, tools: readonly CatalogTool[]): Finding[] {
  if (manifest.dispatch) return [];
  const findings = [
    ...unknownArguments(manifest, tools),
    ...tools.flatMap((tool) => [
      ...roleMismatches(manifest, tool),
      ...objectArguments(manifest, tool),
      ...uncoveredArguments(manifest, tool),
      ...deadConditions(manifest, tool),
    ]),
  ];
  // A pack may have more than this server needs, but not less.
  const matters = ({ severity, code }: Finding) =>
    severity === "error" || code === "unchecked-links";
  return isFromPack(manifest.location) ? findings.filter(matters) : findings;
}

/** Gives each tool of an unnamed catalog the server under which the policy keeps it, if just one. */
export function withServers(policy: CompiledPolicy, tools: readonly CatalogTool[]): CatalogTool[] {
  const homes = new Map<string, string[]>();
  for (const key of policy.tools.manifests.keys()) {
    const [, server, name = ""] = /^([^/*]+)\/(.*)$/s.exec(key) ?? [];
    if (server !== undefined) memo(homes, name, () => []).push(server);
  }
  return tools.map((tool) => {
    const [server, ...others] = homes.get(tool.name) ?? [];
    const isPlaced = tool.server !== undefined || policy.tools.manifests.has(tool.name);
    return isPlaced || server === undefined || others.length > 0 ? tool : { ...tool, server };
  });
}

/** Keeps a policy that misses very many tools from costing the square of their number. */
const MAX_SUGGESTIONS = 200;

function unusedManifests(
  unused: readonly Manifest[],
  unmatched: readonly CatalogTool[],
): Finding[] {
  const names = unmatched.slice(0, MAX_SUGGESTIONS).map(({ name }) => name);
  return unused.map(({ location: rule }) => {
    const likely = closest(rule.key.replace(/^[^/]*\//, ""), names);
    return {
      code: "unused-manifest",
      severity: likely ? "error" : "warning",
      message: `No tool in the catalog is called "${rule.key}".`,
      fix: likely ? `Did you mean "${likely}"?` : "Remove it, or add its server's catalog.",
      rule,
    };
  });
}

/** Compares a policy's manifests with the tools that there are. */
export function checkManifests(policy: CompiledPolicy, tools: readonly CatalogTool[]): Finding[] {
  const findings: Finding[] = [];
  const served = new Map<Manifest, CatalogTool[]>();
  const unmatched: CatalogTool[] = [];
  for (const tool of tools) {
    const common = { severity: "error", tool: fullName(tool) } as const;
    try {
      const match = policy.tools.find(tool.name, tool.server);
      if (!match?.exact) unmatched.push(tool);
      if (match) memo(served, match.manifest, () => []).push(tool);
      else {
        const message = `${common.tool} has no manifest, so every call of it is denied.`;
        const fix = 'Extend its pack, or take a draft from "chaincaps init".';
        findings.push({ ...common, code: "no-manifest", message, fix });
      }
    } catch (error) {
      if (!isChainCapsError(error)) throw error;
      const fix = `Add the key "${common.tool}" under "tools".`;
      findings.push({
        ...common,
        code: "ambiguous-tool",
        message: `${common.tool}: ${error.message}`,
        fix,
      });
    }
  }
  const unused = [...policy.tools.manifests.values()].filter(
    (manifest) =>
      !served.has(manifest) &&
      !isFromPack(manifest.location) &&
      !manifest.location.key.includes("mcp:"),
  );
  return [
    ...findings,
    ...[...served].flatMap(([manifest, its]) => lintManifest(manifest, its)),
    ...(tools.length > 0 ? unusedManifests(unused, unmatched) : []),
  ];
}
