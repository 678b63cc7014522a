// Where holds are kept: among the labels, which every store can search by prefix, but under keys
// that no resource has. So a call meets only the holds on its own resources.
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const ALL = "hold:";
/** Ends the resource in a key, so that a search can leave out what is beneath it. */
const END = "\u001f";

export type Side = "reads" | "writes";

/** What is stored under each key of a hold. A change is one more entry. */
export interface Entry {
  /** By the store's clock. */
  readonly until: number;
}

export function holdKey(side: Side, resource: string, id: string): string {
  return `${ALL}${side}:${resource}${END}${id}`;
}

/** Where the holds that a call keeps while it runs are listed. */
export function callPrefix(call: string): string {
  return `${ALL}call:${call}:`;
}

/** Selects the holds on these resources, on their ancestors and beneath them. */
export function prefixesAround(side: Side, resources: readonly string[]): string[] {
  const above = (key: string) =>
    [...key.slice(0, -1).matchAll(/\//g)].map(({ index }) => key.slice(0, index + 1) + END);
  const all = new Set([...resources, ...resources.flatMap(above)]);
  return [...all].map((start) => `${ALL}${side}:${start}`);
}

export function isOn(side: Side, key: string): boolean {
  return key.startsWith(`${ALL}${side}:`);
}

export function announce(store: Store, keys: readonly string[], entry: Entry) {
  return store.addLabels(keys, [encode(entry)]);
}

export async function withdraw(store: Store, keys: readonly string[]): Promise<void> {
  await Promise.all(keys.map((key) => store.deleteLabels(key)));
}

/** The entries of the holds that have not lapsed, by key. The others are removed. */
export async function findHolds<T extends Entry>(store: Store, prefixes: string[], now: number) {
  const live = new Map<string, T[]>();
  const lapsed: string[] = [];
  for (const [key, texts] of await store.findLabels({ keys: [], prefixes })) {
    const entries = texts.map((text) => decode<T>(text));
    if (entries.some(({ until }) => until >= now)) live.set(key, entries);
    else lapsed.push(key);
  }
  await withdraw(store, lapsed);
  return live;
}

/** Format 1 kept each hold as a record of this space, and read them all. */
const OLD_SPACE = "holds";
/** Our one record there. Its version stops a release that would overlook our holds. */
const SWEEP = "sweep";
const SWEEP_MS = 60_000;
const quietUntil = new WeakMap<Store, number>();

/**
 * Gives the holds of format 1 that still last. Once a minute, one of the store's users also removes
 * the lapsed holds that no call has met.
 */
export async function tidyHolds<Old extends Entry>(store: Store, now: number): Promise<Old[]> {
  if (now < (quietUntil.get(store) ?? 0)) return [];
  const records = await store.list(OLD_SPACE);
  const from = records.get(SWEEP);
  records.delete(SWEEP);
  if (from === undefined || (JSON.parse(from) as Entry).until <= now) {
    const to = JSON.stringify({ v: 2, until: now + SWEEP_MS });
    if (await store.swap(OLD_SPACE, SWEEP, { from, to })) await findHolds(store, [ALL], now);
  }
  if (records.size === 0) quietUntil.set(store, now + SWEEP_MS);
  const old: Old[] = [];
  for (const [id, text] of records) {
    const hold = decode<Old>(text);
    // These were timed by the clocks of instances.
    if (hold.until >= Date.now()) old.push(hold);
    else await store.swap(OLD_SPACE, id, { from: text });
  }
  return old;
}
