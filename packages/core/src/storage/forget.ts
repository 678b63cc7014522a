// How a person clears labels.
import { ChainCapsError } from "../errors.ts";
import { namesOf, type Target } from "../scope/target.ts";
import type { LabelQuery, Store } from "../store/store.ts";
import { findLabels, type Label } from "./label-entries.ts";
import { labelKey } from "./label-keys.ts";

/** The labels that a query selects, and those that the same writes left under other names. */
async function withAliases(store: Store, query: LabelQuery): Promise<Map<string, Label>> {
  const found = await findLabels(store, query);
  // A label of format 1 does not say what those names were.
  if ([...found.values()].some(({ facts }) => facts.length > 0))
    return findLabels(store, { keys: [], prefixes: ["/"] });
  const keys = [...found.values()].flatMap(({ aliases }) => aliases);
  return new Map([...found, ...(await findLabels(store, { keys, prefixes: [] }))]);
}

async function deleteAll(store: Store, labels: readonly [string, Label][]): Promise<boolean> {
  let deleted = false;
  for (const [key] of labels) deleted = (await store.deleteLabels(key)) || deleted;
  return deleted;
}

/** Drops the labels on a resource, under every name by which it was written. */
export async function deleteLabels(store: Store, targets: readonly Target[], name: string) {
  const keys = targets.flatMap(namesOf).map(labelKey);
  const own = new Set([name, ...targets.map(({ region }) => region.text)]);
  // A pattern is listed under a name that reads back as one literal resource.
  const labels = name.includes("*")
    ? await findLabels(store, { keys: [], prefixes: ["/"] })
    : await withAliases(store, { keys, prefixes: [] });
  // A link that has since been pointed elsewhere may carry the label of another resource too.
  const isOwn = ([key, { names }]: [string, Label]) =>
    keys.includes(key) || names.every((one) => own.has(one));
  return deleteAll(store, [...labels].filter(isOwn));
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
  const prefixes = targets.flatMap(namesOf).map(labelKey);
  // Keys are folded, so one may also serve a resource elsewhere.
  const isOwn = ([, { names }]: [string, Label]) => names.length > 0 && names.every(isBeneath);
  return deleteAll(store, [...(await withAliases(store, { keys: [], prefixes }))].filter(isOwn));
}
