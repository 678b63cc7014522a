// Labels on storage: what a write leaves there, and a read meets.
import { distinct, type Restriction } from "../budget/restriction.ts";
import { thaw, withoutWider } from "../kernel/bound.ts";
import { batched } from "../kernel/batch.ts";
import type { Read } from "../kernel/planned.ts";
import type { State } from "../kernel/state.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { namesOf, type Target } from "../scope/target.ts";
import { decodeRestrictions, encodeRestrictions, restrictionsToday } from "../store/facts.ts";
import type { LabelQuery, Store } from "../store/store.ts";
import { memo } from "../text/values.ts";
import { asStored, entryText, findLabels, type Reader, resolve } from "./label-entries.ts";
import { keysDownTo, labelKey } from "./label-keys.ts";
import { share } from "./shared-texts.ts";

/** Records restrictions on the resources that a call is about to write, as far as they lack them. */
export async function storeLabels(
  store: Store,
  targets: readonly Target[],
  restrictions: readonly Restriction[],
) {
  if (restrictions.length === 0 || targets.length === 0) return;
  const keysOf = (target: Target) => [...new Set(namesOf(target).map(labelKey))];
  const found = await findLabels(store, { keys: targets.flatMap(keysOf), prefixes: [] });
  const restrictionsOf = await resolve(store, found.values(), asStored);
  const lineages = new Map<string, Promise<string>>();

  async function lineageFor(lacking: readonly Restriction[]): Promise<string> {
    const text = encodeRestrictions(lacking).join("\n");
    const id = await memo(lineages, text, () => share(store, text));
    return entryText({ v: 2, is: "lineage", id });
  }

  async function label(target: Target, key: string) {
    const before = found.get(key);
    // Only a lineage is sure to stay: a host lends facts to the folders of a running command.
    const had = before ? restrictionsOf([{ ...before, facts: [] }]) : [];
    const stored = new Set(had.map(({ fact }) => fact));
    const lacking = withoutWider([...had, ...restrictions]).filter(({ fact }) => !stored.has(fact));
    const lineage = lacking.length > 0 ? [await lineageFor(lacking)] : [];
    const others = keysOf(target).filter((other) => other !== key);
    await store.addLabels(
      [key],
      [
        ...lineage,
        ...others.map((other) => entryText({ v: 2, is: "alias", key: other })),
        entryText({ v: 1, is: "resource", name: target.region.text }),
      ],
    );
  }
  await Promise.all(targets.flatMap((target) => keysOf(target).map((key) => label(target, key))));
}

const readers = new WeakMap<Rulebook, Reader>();

/** The labels that a query selects, and the way to what any of them means in a conversation today. */
export async function labelsFor(
  { store, rules }: { readonly store: Store; readonly rules: Rulebook },
  query: LabelQuery,
  state: State,
  context = state.context,
) {
  const found = await findLabels(store, query);
  const today = memo(readers, rules, (): Reader => (facts) => restrictionsToday(facts, rules));
  const restrictionsOf = await resolve(store, found.values(), today);
  return {
    keys: [...found.keys()],
    under(keys: readonly string[]): readonly Restriction[] {
      const all = restrictionsOf(keys.flatMap((key) => found.get(key) ?? []));
      const met = withoutWider(distinct(all)).map((one) => thaw(state, context, one));
      return batched(state.terms.widen, met);
    },
  };
}

/** The reads, with the labels on their storage, on its ancestors and, for a region, beneath it. */
export async function withLabels(
  scene: { readonly store: Store; readonly rules: Rulebook },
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
  const query = queryOf(reads.flatMap(({ storage }) => storage));
  const labels = await labelsFor(scene, query, state, context);
  return reads.map((read) => {
    const { keys, prefixes } = queryOf(read.storage);
    const beneath = prefixes.flatMap((top) => labels.keys.filter((key) => key.startsWith(top)));
    return {
      ...read,
      restrictions: [...read.restrictions, ...labels.under([...keys, ...beneath])],
    };
  });
}

/** The labels on all storage, or at and beneath some, under the names that were written. */
export async function listLabels(store: Store, rules: Rulebook, beneath?: readonly Target[]) {
  const prefixes = beneath?.flatMap(namesOf).map(labelKey) ?? ["/"];
  const found = await findLabels(store, { keys: [], prefixes });
  const read: Reader = (facts) => decodeRestrictions(facts, rules);
  const restrictionsOf = await resolve(store, found.values(), read);
  const labels = new Map<string, Restriction[]>();
  for (const label of found.values()) {
    for (const name of label.names)
      labels.set(name, [...(labels.get(name) ?? []), ...restrictionsOf([label])]);
  }
  return labels;
}
