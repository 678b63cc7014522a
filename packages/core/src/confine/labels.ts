import type { State } from "../kernel/state.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Region } from "../scope/region.ts";
import { keysDownTo, labelKey } from "../storage/label-keys.ts";
import { labelsFor } from "../storage/labels.ts";
import type { Store } from "../store/store.ts";

/** The stored labels above and beneath some folders. */
export async function labelsAround(
  store: Store,
  rules: Rulebook,
  state: State,
  roots: readonly Region[],
) {
  const query = { keys: roots.flatMap(keysDownTo), prefixes: roots.map(labelKey) };
  const labels = await labelsFor({ store, rules }, query, state);
  const labelled = new Set(labels.keys);
  const at = (key: string) => (labelled.has(key) ? labels.under([key]) : []);
  return {
    on: (entry: Region) => (labelled.size > 0 ? at(labelKey(entry)) : []),
    above: (root: Region) => labels.under(keysDownTo(root)),
    beneath: (root: Region) =>
      labels.under(labels.keys.filter((key) => key.startsWith(labelKey(root)))),
  };
}
