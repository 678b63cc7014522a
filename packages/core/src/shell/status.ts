import { grantText } from "../budget/budget.ts";
import type { Source } from "../budget/source.ts";
import { isChainCapsError } from "../errors.ts";
import { reachOf } from "../records/reach.ts";
import { spaceOf } from "../store/format.ts";
import { Session } from "../store/session.ts";
import type { Runtime, Scene } from "./scene.ts";

/** What a conversation has read, and where it may still write. */
export interface ConversationStatus {
  readonly id: string;
  readonly sources: readonly (Source & {
    readonly allow: readonly string[];
    readonly ask: readonly string[];
    readonly except: readonly string[];
  })[];
  /** Patterns that every source allows. Where two only partly overlap, the overlap is not listed. */
  readonly allowed: readonly string[];
  /** Patterns that need a person's approval. */
  readonly askable: readonly string[];
  /** Patterns taken away from `allowed`. */
  readonly except: readonly string[];
  /** Destinations that a person has granted for the rest of the conversation. */
  readonly grants: readonly string[];
}

function readAsStored({ store, rules }: Runtime, id: string) {
  return new Session(id, store, { rules, shadow: false, asStored: true }).sync();
}

export async function statusOf(
  { runtime, session }: Scene,
  stored: boolean,
): Promise<ConversationStatus> {
  const ledger = await (stored ? readAsStored(runtime, session.id) : session.sync());
  const { restrictions } = ledger.context;
  const sources = restrictions.map(({ source, budget }) => ({
    ...source,
    allow: budget.allow.map(grantText),
    ask: budget.ask.map(grantText),
    except: [...new Set(budget.allow.flatMap((grant) => grant.except.map((taken) => taken.text)))],
  }));
  const unique = [...new Map(sources.map((source) => [JSON.stringify(source), source])).values()];
  return {
    id: session.id,
    sources: unique,
    ...reachOf(restrictions),
    grants: [...ledger.grants.keys()],
  };
}

/** Deletes a conversation with its sealed values, approvals and children, even if it is damaged. */
export async function deleteConversation(runtime: Runtime, id: string): Promise<void> {
  const { store, approvals } = runtime;
  const { facts } = await store.read(id).catch((error: unknown) => {
    if (isChainCapsError(error) && error.code === "store-corrupt") return { facts: [] };
    throw error;
  });
  for (const fact of facts) {
    const [, child] = /^\{"v":1,"is":"child","conversation":(".*")\}$/s.exec(fact) ?? [];
    if (child !== undefined) await deleteConversation(runtime, JSON.parse(child) as string);
  }
  await store.clear(spaceOf(id));
  await store.delete(id);
  // Listing drops the pointers to requests that are gone.
  await approvals.pending(id);
}
