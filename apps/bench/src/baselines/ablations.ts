import { memoryStore, type Store } from "@chaincaps/core";

function isRestriction(fact: string): boolean {
  const { is } = JSON.parse(fact) as { is: string };
  return ["source", "pass", "declassified", "given"].includes(is);
}

/**
 * A store that breaks its contract: of a conversation's restrictions it keeps only the latest `kept`.
 * That takes a part of the rule away with no switch in the core.
 */
function forgetfulStore(kept: 0 | 1): Store {
  const store = memoryStore();
  const [add, read] = [store.add.bind(store), store.read.bind(store)];
  const latest = new Map<string, string[]>();
  const overrides: Pick<Store, "add" | "read"> = {
    add(conversation, facts) {
      const newest = facts.findLast(isRestriction);
      if (newest !== undefined && kept > 0) latest.set(conversation, [newest]);
      return add(
        conversation,
        facts.filter((fact) => !isRestriction(fact)),
      );
    },
    async read(conversation) {
      const page = await read(conversation);
      return { ...page, facts: [...page.facts, ...(latest.get(conversation) ?? [])] };
    },
  };
  return Object.assign(store, overrides);
}

export const ablations = {
  /** A read's budget replaces the conversation's. */
  "no intersection": () => forgetfulStore(1),
  /** A call is judged by its own reads and its sealed arguments alone. */
  "no context budget": () => forgetfulStore(0),
};
