// Encrypts all that is private with the first key, so that the others can be dropped.
import type { Rotation } from "../api/upkeep.ts";
import { removedMark, resetMark, swapMark } from "../history/resets.ts";
import { knownConversations } from "../retention/activity.ts";
import { decode, encode, envelopeOf, privateSpaces } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { Encryption } from "./encrypted-store.ts";
import { DATA_KEYS, type Keyring, NAMES } from "./keyring.ts";
import { isPrivateFact, sharedSpaces, spacesOf } from "./private.ts";

/** A conversation's facts while they are out of their place, and its mark before and meanwhile. */
interface Rewrite {
  readonly facts: readonly string[];
  readonly before?: string | undefined;
  readonly meanwhile: string;
}

async function rotateSpace(store: Store, keyring: Keyring, space: string): Promise<number> {
  let changed = 0;
  for (const [key, listed] of await store.list(space)) {
    let from: string | undefined = listed;
    while (from !== undefined && envelopeOf(from)?.key !== keyring.current) {
      const text = await keyring.decryptRecord(space, key, from);
      const to = await keyring.encryptRecord(space, key, text);
      if (await store.swap(space, key, { from, to })) {
        changed++;
        break;
      }
      from = await store.get(space, key);
    }
  }
  return changed;
}

/**
 * Facts can only be deleted and added again, which would lose one that a running guard adds between.
 * Should we die there, the conversation is display-only until the next run finishes from the copy.
 */
async function rewriteFacts(store: Store, clear: Encryption, id: string): Promise<void> {
  const { facts } = await clear.read(id);
  const before = await resetMark(store, id);
  const meanwhile = removedMark();
  const copy = encode<Rewrite>({ facts, before, meanwhile });
  await clear.swap(privateSpaces.rewrites, id, { to: copy });
  await swapMark(store, id, { from: before, to: meanwhile });
  await finishRewrite(store, clear, id, copy);
}

async function finishRewrite(store: Store, clear: Encryption, id: string, copy: string) {
  const { facts, before, meanwhile } = decode<Rewrite>(copy);
  // With another mark, it was not begun, or is done, or the conversation has been reset or removed.
  if ((await resetMark(store, id)) === meanwhile) {
    await store.delete(id);
    await clear.add(id, facts);
    await swapMark(store, id, { from: meanwhile, to: before });
  }
  await clear.swap(privateSpaces.rewrites, id, { from: copy });
}

export async function rotate(store: Store, keyring: Keyring, offline: boolean): Promise<Rotation> {
  await keyring.claim();
  const clear = new Encryption(store, keyring);
  for (const [id, copy] of offline ? await clear.list(privateSpaces.rewrites) : [])
    await finishRewrite(store, clear, id, copy);

  let [records, conversations] = [0, 0];
  const unencrypted: string[] = [];
  for (const id of await knownConversations(store)) {
    for (const space of spacesOf(id)) records += await rotateSpace(store, keyring, space);
    const facts = (await store.read(id)).facts.filter(isPrivateFact);
    const keys = facts.map((fact) => envelopeOf(fact)?.key);
    if (offline && keys.some((key) => key !== keyring.current)) {
      await rewriteFacts(store, clear, id);
      conversations++;
    } else if (keys.includes(undefined)) unencrypted.push(id);
  }
  // The data keys come last: until then, a guard that lacks an old key is refused at its first call.
  for (const space of [...sharedSpaces, DATA_KEYS])
    records += await rotateSpace(store, keyring, space);
  for (const [name, from] of offline ? await store.list(DATA_KEYS) : [])
    if (name !== NAMES && name !== keyring.current) await store.swap(DATA_KEYS, name, { from });
  return { keyId: keyring.current, records, conversations, unencrypted: unencrypted.sort() };
}
