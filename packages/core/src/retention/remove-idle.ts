import type { Removal, RemovalOptions } from "../api/upkeep.ts";
import { ChainCapsError } from "../errors.ts";
import { markReset, removedMark } from "../history/resets.ts";
import type { Actions } from "../records/actions.ts";
import { encodeFacts } from "../store/facts.ts";
import type { Store } from "../store/store.ts";
import { storeTime } from "../store/timed-store.ts";
import { ACTIVITY, goneConversations, LAG_MS, timeOf, usedAt } from "./activity.ts";
import { erase, relativesOf, unlessDamaged } from "./family.ts";
import { removalFacts } from "./retained-store.ts";

/** The time of a conversation whose removal has begun. Should we die, the next run finishes it. */
const BEGUN = usedAt(0);

/** A conversation and all beneath it, each with its own children. A child comes before its parent. */
type Family = Map<string, readonly string[]>;

async function familyOf(store: Store, id: string): Promise<Family> {
  const { children } = await relativesOf(store, id);
  const members = [];
  for (const child of children) members.push(...(await familyOf(store, child)));
  return new Map([...members, [id, children]]);
}

/** A fork of a child names a parent too, but that one does not know it. */
async function rootOf(store: Store, id: string): Promise<string> {
  for (const parent of (await relativesOf(store, id)).parents)
    if ((await relativesOf(store, parent)).children.includes(id)) return rootOf(store, parent);
  return id;
}

/** Each step leaves the conversation display-only, to every reader. */
async function remove(store: Store, id: string, children: readonly string[]): Promise<void> {
  await store.add(id, removalFacts()).catch(unlessDamaged);
  await markReset(store, id, removedMark());
  await erase(store, id);
  // The facts serve a release that knows no such mark, and lead a reset to the children.
  const links = encodeFacts(children.map((conversation) => ({ is: "child", conversation })));
  await store.add(id, [...removalFacts(), ...links]);
}

/** Takes the members' times away, unless one has been used since they were listed. */
async function claim(store: Store, ids: readonly string[], times: ReadonlyMap<string, string>) {
  for (const [index, id] of ids.entries()) {
    if (await store.swap(ACTIVITY, id, { from: times.get(id), to: BEGUN })) continue;
    for (const other of ids.slice(0, index))
      await store.swap(ACTIVITY, other, { from: BEGUN, to: times.get(other) });
    return false;
  }
  return true;
}

export async function removeIdle(
  store: Store,
  actions: Actions,
  options: RemovalOptions,
): Promise<Removal> {
  const { idleMs, dryRun = false } = options;
  if (!Number.isFinite(idleMs) || idleMs < 0)
    throw new ChainCapsError("invalid-input", "idleMs must be a number of milliseconds, from 0.");
  const now = await storeTime(store);
  const [times, gone] = [await store.list(ACTIVITY), await goneConversations(store)];
  const isUndated = (id: string) => !times.has(id) && !gone.has(id);
  const undated = new Set((await store.conversations()).filter(isUndated));
  for (const id of dryRun ? [] : undated) await store.swap(ACTIVITY, id, { to: usedAt(now) });
  const isInUse = (id: string) => {
    const time = times.get(id);
    if (time === undefined) return undated.has(id);
    return time !== BEGUN && now - timeOf(time) < idleMs + LAG_MS;
  };

  const [removed, visited] = [new Set<string>(), new Set<string>()];
  for (const id of times.keys()) {
    if (isInUse(id) || visited.has(id)) continue;
    const family = await familyOf(store, await rootOf(store, id));
    const conversations = [...family.keys()];
    for (const member of conversations) visited.add(member);
    if (conversations.some(isInUse)) continue;
    const work = async () => {
      if (!(await claim(store, conversations, times))) return false;
      for (const [member, children] of family) await remove(store, member, children);
      for (const member of conversations) await store.swap(ACTIVITY, member, { from: BEGUN });
      return true;
    };
    if (dryRun || (await actions.perform({ action: "retention", conversations }, options, work)))
      for (const member of conversations) removed.add(member);
  }
  return { removed: [...removed].sort(), undated: [...undated].sort() };
}
