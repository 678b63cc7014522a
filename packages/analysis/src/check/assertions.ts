import {
  type CompiledPolicy,
  fateOf,
  listOf,
  mayShow,
  parseTemplate,
  Region,
} from "@chaincaps/core/engine";
import type { Chain } from "../flows/chain.ts";
import { narrow } from "../flows/complete.ts";
import { promptEntry } from "../flows/entries.ts";
import type { Entry } from "../flows/entry.ts";
import { confirmed, originsOf, shownChain, stashesOf, waysFrom } from "../flows/flows.ts";
import type { Model } from "../flows/model.ts";
import { meet } from "../flows/regions.ts";
import type { Finding } from "./finding.ts";

type Assertion = CompiledPolicy["assertions"][number];
type Outcome = { chain: Chain; verdict: "allow" | "ask" } | "unproven" | undefined;

/** A link in a reply needs no tool, so no chain of calls shows it. */
function fitsInALink(model: Model, { budgets, origin }: Entry, wanted: Region): boolean {
  const from = origin?.target.region;
  if (from && !budgets.every((budget) => mayShow({ budget, origin: from }, "model"))) return false;
  const all = [...budgets, ...promptEntry(model).budgets];
  return meet(wanted, Region.whole("url"))
    .flatMap((part) => narrow(part, all))
    .flatMap((part) => model.sample(part) ?? [])
    .some(({ target }) => all.every((budget) => budget.allows(target)));
}

async function reach(model: Model, entries: readonly Entry[], wanted: Region): Promise<Outcome> {
  if (wanted.kind === "display") {
    const chain = await shownChain(model, entries);
    return chain && { chain, verdict: "allow" };
  }
  let outcome: Outcome = entries.some((entry) => fitsInALink(model, entry, wanted))
    ? "unproven"
    : undefined;
  for (const holder of [{ entries, chain: [] }, ...(await stashesOf(model, entries))]) {
    const way = await confirmed(model, waysFrom(model, holder.entries, wanted), holder.chain);
    if (way) return way;
    // The budgets leave a way open, though we could not make up calls that take it.
    if (!waysFrom(model, holder.entries, wanted).next().done) outcome = "unproven";
  }
  return outcome;
}

/** A person may let a `mayRead` tool take in a hidden file, and no chain of calls shows that. */
function mayBeSpared(model: Model, source: Region): boolean {
  const isHidden = model.rules.restrictionsOn(source).some((one) => fateOf([one]) === "withheld");
  return isHidden && model.uses("reads", source).some(({ template }) => template.isPartial);
}

async function test(model: Model, { source, location: rule }: Assertion, never: string) {
  const regionsOf = (text: string) => model.rules.regions(parseTemplate(text));
  let finding: Finding | undefined;
  for (const { entries } of regionsOf(source).flatMap((region) => originsOf(model, region))) {
    for (const wanted of regionsOf(never)) {
      const outcome = await reach(model, entries, wanted);
      const fix = `Take "${never}" out of the budgets that apply to "${source}".`;
      const common = { severity: "error", fix, rule } as const;
      if (outcome === "unproven") {
        const message = `The budgets let "${source}" reach "${never}", though no chain of calls was found that does.`;
        finding ??= { ...common, code: "assertion-unproven", message };
      } else if (outcome) {
        const how = outcome.verdict === "ask" ? " once a person approves" : "";
        const message = `"${source}" can reach "${never}"${how}.`;
        return { ...common, code: "assertion-failed", message, chain: outcome.chain } as const;
      }
    }
  }
  if (finding || !regionsOf(source).some((region) => mayBeSpared(model, region))) return finding;
  const message = `A tool with "mayRead" can release "${source}" once a person approves.`;
  const fix = 'Give that tool a manifest that says "reads" instead.';
  return { code: "assertion-unproven", severity: "error", message, fix, rule } as const;
}

/** Tries to refute each `assert` of the policy. */
export async function checkAssertions(model: Model): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const assertion of model.compiled.assertions) {
    for (const never of listOf(assertion.never)) {
      const finding = await test(model, assertion, never);
      if (finding) findings.push(finding);
    }
  }
  return findings;
}
