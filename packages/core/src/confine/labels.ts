import type { Restriction } from "../budget/restriction.ts";
import { thaw } from "../kernel/bound.ts";
import type { State } from "../kernel/state.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Region } from "../scope/region.ts";
import { keysDownTo, labelKey } from "../storage/labels.ts";
import { restrictionsToday } from "../store/facts.ts";
import type { Store } from "../store/store.ts";

/** The stored labels above and beneath some folders. */
export async function labelsAround(
  store: Store,
  rules: Rulebook,
  state: State,
  roots: readonly Region[],
) {
  const query = { keys: roots.flatMap(keysDownTo), prefixes: roots.map(labelKey) };
  const decoded = new Map<string, Restriction[]>();
  for (const [key, facts] of await store.findLabels(query)) {
    const labels = restrictionsToday(facts, rules);
    decoded.set(
      key,
      labels.map((one) => thaw(state, state.context, one)),
    );
  }
  return {
    on: (entry: Region) => (decoded.size > 0 && decoded.get(labelKey(entry))) || [],
    above: (root: Region) => keysDownTo(root).flatMap((key) => decoded.get(key) ?? []),
    beneath: (root: Region) =>
      [...decoded].flatMap(([key, labels]) => (key.startsWith(labelKey(root)) ? labels : [])),
  };
}
