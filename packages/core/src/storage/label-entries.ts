// What is stored under a label's key, and how it becomes restrictions again.
import type { Restriction } from "../budget/restriction.ts";
import { decodeRestrictions, type Locator } from "../store/facts.ts";
import { decode } from "../store/format.ts";
import type { LabelQuery, Store } from "../store/store.ts";
import { boundedMemo, memo } from "../text/values.ts";
import { sharedTexts } from "./shared-texts.ts";

export type Entry =
  /** The resource that was written, as people know it. */
  | { readonly v: 1; readonly is: "resource"; readonly name: string }
  /** The id of a shared text, whose lines are facts. */
  | { readonly v: 2; readonly is: "lineage"; readonly id: string }
  /** Another key under which the same write was labelled. */
  | { readonly v: 2; readonly is: "alias"; readonly key: string };

export interface Label {
  readonly names: string[];
  readonly lineages: string[];
  readonly aliases: string[];
  /** Format 1 has each label's facts in the label itself. */
  readonly facts: string[];
}

export const entryText = (entry: Entry) => JSON.stringify(entry);

function labelOf(texts: readonly string[]): Label {
  const label: Label = { names: [], lineages: [], aliases: [], facts: [] };
  for (const text of texts) {
    const entry = decode<Entry | { is?: undefined }>(text, 2);
    if (entry.is === "resource") label.names.push(entry.name);
    else if (entry.is === "lineage") label.lineages.push(entry.id);
    else if (entry.is === "alias") label.aliases.push(entry.key);
    else label.facts.push(text);
  }
  return label;
}

export async function findLabels(store: Store, query: LabelQuery): Promise<Map<string, Label>> {
  return new Map([...(await store.findLabels(query))].map(([key, all]) => [key, labelOf(all)]));
}

/** Turns stored facts into restrictions. */
export type Reader = (facts: readonly string[]) => readonly Restriction[];

/** A lineage never changes, so each reader decodes it once, and keeps this many. */
const CACHED = 1024;
const decoded = new WeakMap<Reader, Map<string, readonly Restriction[]>>();

const NOWHERE: Locator = { locate: () => undefined };
export const asStored: Reader = (facts) => decodeRestrictions(facts, NOWHERE);

/** Fetches the lineages of these labels, and returns the way to the restrictions of any of them. */
export async function resolve(store: Store, labels: Iterable<Label>, read: Reader) {
  const cache = memo(decoded, read, () => new Map<string, readonly Restriction[]>());
  const ids = new Set([...labels].flatMap(({ lineages }) => lineages));
  const known = new Map([...ids].map((id) => [id, cache.get(id)]));
  const missing = new Set([...ids].filter((id) => !known.get(id)));
  for (const [id, text] of await sharedTexts(store, missing))
    known.set(
      id,
      boundedMemo(cache, CACHED, id, () => read(text.split("\n"))),
    );
  return (some: readonly Label[]): Restriction[] => [
    ...read([...new Set(some.flatMap(({ facts }) => facts))]),
    ...[...new Set(some.flatMap(({ lineages }) => lineages))].flatMap((id) => known.get(id) ?? []),
  ];
}
