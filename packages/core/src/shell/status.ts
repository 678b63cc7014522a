import type { ConversationStatus } from "../api/conversation.ts";
import { grantText } from "../budget/budget.ts";
import { isChainCapsError } from "../errors.ts";
import { repliesOf } from "../history/replies.ts";
import { fold, State } from "../kernel/state.ts";
import { NO_TERMS } from "../plan/terms.ts";
import { reachOf } from "../records/reach.ts";
import { decodeFacts } from "../store/facts.ts";
import { spaceOf } from "../store/format.ts";
import { load } from "./load.ts";
import type { Opening, Runtime, Scene } from "./scene.ts";

export async function statusOf(
  scene: Scene,
  opening: Opening,
  stored: boolean,
): Promise<ConversationStatus> {
  const { store, rules, session } = scene;
  const state = stored
    ? fold(new State(NO_TERMS), decodeFacts((await store.read(session.id)).facts, rules))
    : await load(scene, opening);
  const { restrictions } = state.context;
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
    grants: [...state.grants.keys()],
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
  await store.clear(repliesOf(id));
  await store.clear(spaceOf(id));
  await store.delete(id);
  // Listing drops the pointers to requests that are gone.
  await approvals.pending(id);
}
