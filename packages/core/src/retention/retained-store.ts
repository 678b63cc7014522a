import { unknownOrigin } from "../budget/restriction.ts";
import { wasRemoved } from "../history/resets.ts";
import { encodeRestrictions } from "../store/facts.ts";
import type { Store } from "../store/store.ts";
import type { Activity } from "./activity.ts";

/** What a removed conversation has in place of all that it had read. */
export function removalFacts(): string[] {
  return encodeRestrictions([unknownOrigin("removed-conversation")]);
}

/** Our cursor into a conversation with no facts, which looks the same once it is filled and emptied. */
const EMPTY = "\0";

/**
 * The store as conversations see it. Adding a fact is a use. A store cannot swap facts in one step,
 * so whoever reads a conversation from its start also looks for the mark that precedes a removal.
 */
export function retainedStore(store: Store, activity: Activity): Store {
  return {
    ...store,
    add: (conversation, facts) => activity.during(conversation, store.add(conversation, facts)),
    async read(conversation, cursor) {
      const page = await store.read(conversation, cursor === EMPTY ? undefined : cursor);
      if (!page.whole) return page;
      const added = (await wasRemoved(store, conversation)) ? removalFacts() : [];
      return {
        facts: added.length > 0 ? [...new Set([...page.facts, ...added])] : page.facts,
        cursor: page.facts.length > 0 ? page.cursor : EMPTY,
        whole: true,
      };
    },
  };
}
