import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { thaw } from "../kernel/bound.ts";
import type { Read } from "../kernel/planned.ts";
import type { State } from "../kernel/state.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { literalPrefix } from "../scope/glob.ts";
import { type Region, URL_HEAD } from "../scope/region.ts";
import { namesOf, type Target } from "../scope/target.ts";
import {
  decodeRestrictions,
  encodeRestrictions,
  restrictionsToday,
  type StoredFact,
} from "../store/facts.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

/** The keys of a region's ancestors, and last its own. They are folded, so no spelling avoids one. */
export function keysDownTo(region: Region): string[] {
  const keys = ["/"];
  if (region.kind === "*") return keys;
  let key = "/";
  // One page is often served under both schemes.
  const path = region.kind === "url" ? region.loose.toSpliced(1, URL_HEAD - 1) : region.loose;
  for (const name of [region.kind, ...literalPrefix(path)]) keys.push((key += `${name}/`));
  return keys;
}

export function labelKey(region: Region): string {
  return keysDownTo(region).at(-1) ?? "/";
}

/** Records restrictions on the resources that a call is about to write. */
export async function storeLabels(
  store: Store,
  targets: readonly Target[],
  restrictions: readonly Restriction[],
) {
  if (restrictions.length === 0) return;
  const facts = encodeRestrictions(restrictions);
  await Promise.all(
    targets.map((target) =>
      store.addLabels(namesOf(target).map(labelKey), [
        ...facts,
        encode({ is: "resource", name: target.region.text }),
      ]),
    ),
  );
}

/** The reads, with the labels on their storage, on its ancestors and, for a region, beneath it. */
export async function withLabels(
  { store, rules }: { readonly store: Store; readonly rules: Rulebook },
  reads: readonly Read[],
  state: State,
  context = state.context,
): Promise<readonly Read[]> {
  const queryOf = (targets: readonly Target[]) => {
    const regions = targets.filter(({ region }) => !region.isSingle);
    return {
      keys: [...new Set(targets.flatMap(namesOf).flatMap(keysDownTo))],
      prefixes: [...new Set(regions.flatMap(namesOf).map(labelKey))],
    };
  };
  if (reads.every(({ storage }) => storage.length === 0)) return reads;
  const found = await store.findLabels(queryOf(reads.flatMap(({ storage }) => storage)));
  return reads.map((read) => {
    const { keys, prefixes } = queryOf(read.storage);
    const beneath = prefixes.flatMap((prefix) =>
      [...found.keys()].filter((key) => key.startsWith(prefix)),
    );
    const facts = new Set([...keys, ...beneath].flatMap((key) => found.get(key) ?? []));
    const labels = restrictionsToday([...facts], rules).map((one) => thaw(state, context, one));
    return { ...read, restrictions: [...read.restrictions, ...labels] };
  });
}

/** Every label, under the name of the resource that was written. */
export async function listLabels(store: Store, rules: Rulebook) {
  const labels = new Map<string, Restriction[]>();
  for (const facts of (await store.findLabels({ keys: [], prefixes: [""] })).values()) {
    const restrictions = decodeRestrictions(facts, rules);
    for (const fact of facts.map((text) => decode<StoredFact>(text))) {
      if (fact.is === "resource")
        labels.set(fact.name, [...(labels.get(fact.name) ?? []), ...restrictions]);
    }
  }
  return labels;
}

/** Drops the labels on a resource, under every name by which it was written. */
export async function deleteLabels(
  store: Store,
  targets: readonly Target[],
  name: string,
): Promise<boolean> {
  const keys = new Set(targets.flatMap(namesOf).map(labelKey));
  const names = [name, ...targets.map((target) => target.region.text)];
  const marks = new Set(names.map((one) => encode({ is: "resource", name: one })));
  const all = await store.findLabels({ keys: [], prefixes: [""] });
  let deleted = false;
  for (const [key, facts] of all) {
    const resources = facts.filter((fact) => decode<StoredFact>(fact).is === "resource");
    // A link that has since been pointed elsewhere may carry the label of another resource too.
    if (!keys.has(key) && !resources.every((fact) => marks.has(fact))) continue;
    deleted = (await store.deleteLabels(key)) || deleted;
  }
  return deleted;
}

/** Drops the labels on a resource and on all that is beneath it, by the names that were written. */
export async function deleteLabelsBeneath(store: Store, targets: readonly Target[]) {
  const problem = targets.find(({ doubt }) => doubt)?.doubt?.problem;
  // A name in doubt stands for all that it might mean, which is the wrong way to err here.
  if (problem !== undefined)
    throw new ChainCapsError(
      "invalid-input",
      `No label was cleared, as the name is in doubt: ${problem}`,
    );
  const tops = targets
    .flatMap(namesOf)
    .map(({ text }) => text.replace(/\/\*\*$|\/$|(?<!\\)\*$/, ""));
  const isBeneath = (name: string) =>
    tops.some((top) => name === top || name.startsWith(/(^|:)$/.test(top) ? top : `${top}/`));
  let deleted = false;
  for (const [key, facts] of await store.findLabels({ keys: [], prefixes: [""] })) {
    const names = facts
      .map((text) => decode<StoredFact>(text))
      .filter((fact) => fact.is === "resource");
    // Keys are folded, so one may also serve a resource elsewhere.
    if (names.length > 0 && names.every(({ name }) => isBeneath(name)))
      deleted = (await store.deleteLabels(key)) || deleted;
  }
  return deleted;
}
