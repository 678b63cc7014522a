import { EVERYTHING, type Region, type Restriction } from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { mayFollowLinks } from "../flows/bindings.ts";
import { caseOf } from "../flows/chain.ts";
import { complete } from "../flows/complete.ts";
import { DraftCall } from "../flows/draft-call.ts";
import { entriesTo, entryBy, promptEntry } from "../flows/entries.ts";
import { type Entry, stepsOf } from "../flows/entry.ts";
import { grantsOf, stashesOf } from "../flows/flows.ts";
import type { Model, Use } from "../flows/model.ts";
import { textOf } from "../flows/tool.ts";
import { distinct, meet } from "../flows/regions.ts";
import { waysOut } from "../flows/ways.ts";
import type { Candidate } from "./candidate.ts";
import { differsOnlyInCap, pastCap } from "./caps.ts";
import { type Changed, changedKinds, changedTools, intoChanged, toolsCalled } from "./changed.ts";

const depths = [1, 2, 0] as const;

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
  return grantsOf([entry]).flatMap(({ text, grant }) => {
    const { region, bound } = grant;
    const written = region.kind === "*" && !bound ? model.uses("writes", region) : [];
    const parts = distinct([
      ...cuts.flatMap((cut) => meet(region, cut)),
      ...written.map((use) => use.region),
    ]).filter((part) => part.text !== region.text);
    return [
      { text, region, grant },
      ...parts.map((part) => ({ text: part.text, region: part, grant })),
    ];
  });
}

/** The same for writers of which one can stand for the others. */
const writerKey = (use: Use) =>
  textOf([use.region.text, mayFollowLinks(use), [...(use.tool.given ?? [])]]);

function* fromEntry(
  model: Model,
  other: Model,
  source: string,
  entry: Entry,
): Generator<Candidate> {
  if (entry.read && !entry.sealed) {
    yield { source, destination: "display", chain: [caseOf(model, stepsOf(entry))] };
  }
  for (const { text, region, grant } of destinationsOf(model, other, entry)) {
    const uses = [
      ...new Map(
        model
          .uses("writes", region)
          .toReversed()
          .map((use) => [writerKey(use), use]),
      ).values(),
    ];
    for (const { example } of waysOut(model, entry, region, {
      depths,
      grant,
      uses: uses.toReversed(),
    })) {
      yield { source, destination: text, chain: [example] };
    }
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
  const all = changedTools(model, other);
  for (const one of all) yield* pastCap(model, one);
  const changed = all.filter((one) => !differsOnlyInCap(one));
  const modes = changed.flatMap(({ tool, twin }) =>
    model.modesOf(tool).map((mode) => ({ tool: mode, twin })),
  );
  const kinds = changedKinds(model, other);
  const sameVouches = changed.every(
    ({ tool, twin }) => textOf(tool.manifest.vouches) === textOf(twin?.manifest.vouches ?? []),
  );
  const start = promptEntry(model);
  const samePrompt = idsOf(start.restrictions) === idsOf(other.rules.prompt());
  yield* fromEntry(model, other, "prompt", start);
  for (const one of modes) yield* intoChanged(model, other, "prompt", start, one);
  const seen = new Set<string>();
  const changedNames = new Set(changed.map(({ tool }) => fullName(tool)));
  const isSameOn = (origin: Region) =>
    !kinds.includes(origin.kind) &&
    samePrompt &&
    idsOf(model.rules.restrictionsOn(origin)) === idsOf(other.rules.restrictionsOn(origin));
  for (const region of originRegions(model, other)) {
    const entries = entriesTo(model, region, { depths });
    for (const entry of entries) {
      const origin = entry.origin?.target.region ?? region;
      const rulesOn = ({ rules }: Model) => rules.restrictionsOn(origin);
      const keys = [model, other].map((one) => rulesOn(one).map(({ rule }) => rule.key));
      // An origin under the same rules as an earlier one would only repeat it.
      const spelling = entry.origin?.plain && entry.origin.scope;
      const identity = textOf([
        origin.kind,
        keys,
        entry.read?.tool.name,
        spelling,
        [...(entry.read?.tool.given ?? [])],
        entry.release,
      ]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      const mayDiffer =
        !sameVouches && entry.budgets.some((one) => one.uses("known") || one.uses("linked"));
      if (kinds.length > 0 || !isSameOn(origin) || mayDiffer || entry.release)
        yield* fromEntry(model, other, region.text, entry);
      for (const one of modes) yield* intoChanged(model, other, region.text, entry, one);
    }
    for (const one of modes) yield* outOfChanged(model, other, region, one);
    for (const stash of await stashesOf(model, entries.slice(0, 1))) {
      const ends = [entries[0]?.origin, stash.resource].map((one) => one?.target.region ?? region);
      const isSame = ends.every(isSameOn);
      if (isSame && changed.length + kinds.length === 0) continue;
      for (const entry of stash.entries) {
        for (const { destination, chain: onward } of fromEntry(model, other, region.text, entry)) {
          const chain = [...stash.chain, ...onward];
          // Replays are the costly part, and one that meets no change would show none.
          const meetsChange =
            !isSame ||
            kinds.includes(destination.split(":", 1)[0] ?? "") ||
            toolsCalled(chain).some((name) => changedNames.has(name));
          if (destination !== "display" && meetsChange)
            yield { source: region.text, destination, chain };
        }
      }
    }
  }
}
