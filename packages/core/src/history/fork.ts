import type { StoredFact } from "../store/facts.ts";
import { APPROVAL, decode, spaceOf } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { type Replies, repliesOf } from "./replies.ts";
import { markReset, wasReset } from "./resets.ts";

/** Consent was given for one conversation, and its children stay its own. */
const notCopied: readonly StoredFact["is"][] = ["asked", "grant", "child"];

/** Adds to `to` all that `from` holds, so that `from`'s history means the same there. */
export async function fork(store: Store, replies: Replies, from: string, to: string) {
  // Replies are read before the facts and written after, so none is ever ahead of its restrictions.
  const copies = await replies.latest();
  const records = await store.list(spaceOf(from));
  const { facts } = await store.read(from);
  if (await wasReset(store, from)) await markReset(store, to);
  const copied = facts.filter((text) => !notCopied.includes(decode<StoredFact>(text, 2).is));
  if (copied.length > 0) await store.add(to, copied);
  for (const [key, text] of records)
    if (!key.startsWith(APPROVAL)) await store.swap(spaceOf(to), key, { to: text });
  for (const [key, text] of copies) await store.swap(repliesOf(to), key, { to: text });
}
