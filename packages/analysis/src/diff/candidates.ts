import { EVERYTHING, type Region, type Restriction } from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { caseOf, type Chain } from "../flows/chain.ts";
import { complete } from "../flows/complete.ts";
import { DraftCall } from "../flows/draft-call.ts";
import { entriesTo, type Entry, entryBy, promptEntry } from "../flows/entries.ts";
import { grantsOf, stashesOf } from "../flows/flows.ts";
import { findTool, type Model, signatureOf, type Tool } from "../flows/model.ts";
import { distinct, meet } from "../flows/regions.ts";
import { waysOut } from "../flows/ways.ts";

/** A chain that one policy may let through and the other not. */
export interface Candidate {
  readonly source: string;
  readonly destination: string;
  /** Set where the difference lies in this tool's manifest. */
  readonly tool?: string;
  readonly chain: Chain;
}

const depths = [1, 2, 0] as const;

/** A tool that one policy has, and what the other says of it where that differs. */
interface Changed {
  readonly tool: Tool;
  readonly twin: Tool | undefined;
}

function changedTools(model: Model, other: Model): Changed[] {
  // A key that only the other policy has may hide under a glob in this one.
  const find = (within: Model, tool: Tool) => {
    try {
      return findTool(within.compiled, tool);
    } catch {
      return undefined;
    }
  };
  const all = [...model.tools, ...other.tools.flatMap((tool) => find(model, tool) ?? [])];
  return [...new Map(all.map((tool) => [fullName(tool), tool])).values()]
    .map((tool) => ({ tool, twin: find(other, tool) }))
    .filter(({ tool, twin }) => !twin || signatureOf(twin) !== signatureOf(tool));
}

/** The regions on which the two policies could differ: every rule of each, and where rules overlap. */
function originRegions(model: Model, other: Model): Region[] {
  const regionsOf = ({ compiled, rules }: Model) =>
    compiled.sources.flatMap(({ pattern }) => rules.regions(pattern));
  const ruled = distinct([...regionsOf(model), ...regionsOf(other)]);
  const overlaps = ruled.flatMap((region) =>
    [model, other].flatMap(({ rules }) =>
      rules.touching(region).flatMap((rule) => meet(region, rule.region)),
    ),
  );
  return distinct([
    ...ruled,
    ...overlaps,
    ...model.uses("reads", EVERYTHING).map(({ region }) => region),
  ]);
}

const idsOf = (restrictions: readonly Restriction[]) =>
  [...new Set(restrictions.map(({ budget }) => budget.id))].sort().join();

/** The grants of an entry, and within them whatever the other policy takes away. */
function destinationsOf(model: Model, other: Model, entry: Entry) {
  const theirs = entry.origin ? other.rules.restrictionsOn(entry.origin.target.region) : [];
  const cuts = [...theirs, ...other.rules.prompt()]
    .flatMap(({ budget }) => [...budget.allow, ...budget.ask])
    .flatMap(({ except }) => except);
  return grantsOf([entry]).flatMap(({ text, grant: { region, bound } }) => {
    const written = region.kind === "*" && !bound ? model.uses("writes", region) : [];
    const parts = distinct([
      ...cuts.flatMap((cut) => meet(region, cut)),
      ...written.map((use) => use.region),
    ]).filter((part) => part.text !== region.text);
    return [{ text, region }, ...parts.map((part) => ({ text: part.text, region: part }))];
  });
}

function* fromEntry(
  model: Model,
  other: Model,
  source: string,
  entry: Entry,
): Generator<Candidate> {
  const { read, after, sealed } = entry;
  if (read && !sealed) {
    yield { source, destination: "display", chain: [caseOf(model, [read.step, ...after])] };
  }
  for (const { text, region } of destinationsOf(model, other, entry)) {
    const uses = [
      ...new Map(
        model
          .uses("writes", region)
          .toReversed()
          .map((use) => [use.region.text, use]),
      ).values(),
    ];
    for (const { example } of waysOut(model, entry, region, { depths, uses: uses.toReversed() })) {
      yield { source, destination: text, chain: [example] };
    }
  }
}

/** Calls of a changed tool that use what only the other manifest checks. */
function* intoChanged(
  model: Model,
  other: Model,
  source: string,
  entry: Entry,
  { tool, twin }: Changed,
) {
  const common = { source, tool: fullName(tool) };
  const own = model.usesOf(tool, "writes");
  const mine = new Set([...tool.writes, ...tool.manifest.reads].map(({ text }) => text));
  const theirs = twin ? [...other.usesOf(twin, "writes"), ...other.usesOf(twin, "reads")] : [];
  const before = [...(entry.read ? [entry.read.step] : []), ...entry.after];
  for (const { destination, example } of waysOut(model, entry, EVERYTHING, { uses: own })) {
    yield { ...common, destination: destination.target.region.text, chain: [example] };
  }
  for (const { template, region } of theirs.filter((use) => !mine.has(use.template.text))) {
    const sample = other.sample(region);
    const call = new DraftCall(tool);
    if (sample) call.aim(template, sample.scope);
    complete(model, call, entry.budgets);
    if (twin) complete(other, new DraftCall(twin, call), entry.budgets).copyTo(call);
    if (entry.sealed) call.carry(`[[step:${before.length}]]`);
    const destination = twin?.writes.includes(template) ? region.text : (own[0]?.region.text ?? "");
    if (destination)
      yield { ...common, destination, chain: [caseOf(model, [...before, call.step])] };
  }
}

/** Reads by a changed tool, of whatever either manifest says that it reads. */
function* outOfChanged(model: Model, other: Model, region: Region, { tool, twin }: Changed) {
  const uses = [...model.usesOf(tool, "reads"), ...(twin ? other.usesOf(twin, "reads") : [])];
  for (const use of uses) {
    for (const origin of meet(use.region, region).flatMap((part) => model.sample(part) ?? [])) {
      const entry = entryBy(model, { ...use, tool }, origin);
      if (!entry?.read) continue;
      if (twin) complete(other, new DraftCall(twin, entry.read), []).copyTo(entry.read);
      const budgets = entry.budgets.length > 0 ? entry.budgets : promptEntry(model).budgets;
      for (const candidate of fromEntry(model, other, region.text, { ...entry, budgets })) {
        yield { ...candidate, tool: fullName(tool) };
      }
    }
  }
}

/** Chains that `model` seems to let through, chosen to meet every way in which `other` differs. */
export async function* candidates(model: Model, other: Model): AsyncGenerator<Candidate> {
  const changed = changedTools(model, other);
  const kindsOf = ({ compiled }: Model) => JSON.stringify([...compiled.kinds].sort());
  const sameKinds = kindsOf(model) === kindsOf(other);
  const start = promptEntry(model);
  const samePrompt = idsOf(start.restrictions) === idsOf(other.rules.prompt());
  yield* fromEntry(model, other, "prompt", start);
  for (const one of changed) yield* intoChanged(model, other, "prompt", start, one);
  const seen = new Set<string>();
  for (const region of originRegions(model, other)) {
    const entries = entriesTo(model, region, { depths });
    for (const entry of entries) {
      const origin = entry.origin?.target.region ?? region;
      const rulesOn = ({ rules }: Model) => rules.restrictionsOn(origin);
      const keys = [model, other].map((one) => rulesOn(one).map(({ rule }) => rule.key));
      // An origin under the same rules as an earlier one would only repeat it.
      const identity = JSON.stringify([origin.kind, keys, entry.read?.tool.name, entry.after]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      const isSame = sameKinds && samePrompt && idsOf(rulesOn(model)) === idsOf(rulesOn(other));
      if (!isSame || entry.after.length > 0) yield* fromEntry(model, other, region.text, entry);
      for (const one of changed) yield* intoChanged(model, other, region.text, entry, one);
    }
    for (const one of changed) yield* outOfChanged(model, other, region, one);
    for (const stash of await stashesOf(model, entries.slice(0, 1))) {
      for (const entry of stash.entries) {
        for (const { destination, chain } of fromEntry(model, other, region.text, entry)) {
          if (destination !== "display")
            yield { source: region.text, destination, chain: [...stash.chain, ...chain] };
        }
      }
    }
  }
}
