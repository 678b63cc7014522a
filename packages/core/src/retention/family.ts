// Conversations and their children, read without a policy and even if they are damaged.
import { isChainCapsError } from "../errors.ts";
import { repliesOf } from "../history/replies.ts";
import { spaceOf } from "../store/format.ts";
import type { Store } from "../store/store.ts";

export function unlessDamaged(error: unknown): undefined {
  if (!isChainCapsError(error) || error.code !== "store-corrupt") throw error;
}

export async function relativesOf(store: Store, id: string) {
  const page = await store.read(id).catch(unlessDamaged);
  const found = { parent: [] as string[], child: [] as string[] };
  for (const fact of page?.facts ?? []) {
    const [, is, other] =
      /^\{"v":1,"is":"(parent|child)","conversation":(".*")\}$/s.exec(fact) ?? [];
    if (other !== undefined) found[is as keyof typeof found].push(JSON.parse(other) as string);
  }
  return { parents: found.parent, children: found.child };
}

/** Drops a conversation's facts, sealed values, approvals, variables and copies of replies. */
export async function erase(store: Store, id: string): Promise<void> {
  await store.clear(repliesOf(id));
  await store.clear(spaceOf(id));
  await store.delete(id);
}
