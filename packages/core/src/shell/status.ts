import type { ConversationStatus } from "../api/conversation.ts";
import { grantText } from "../budget/budget.ts";
import { markReset, wasRemoved } from "../history/resets.ts";
import { fold, State } from "../kernel/state.ts";
import { NO_TERMS } from "../plan/terms.ts";
import { reachOf } from "../records/reach.ts";
import { erase, relativesOf } from "../retention/family.ts";
import { decodeFacts } from "../store/facts.ts";
import { look } from "./load.ts";
import type { Opening, Runtime, Scene } from "./scene.ts";

export async function statusOf(
  scene: Scene,
  opening: Opening,
  stored: boolean,
): Promise<ConversationStatus> {
  const { store, rules, session } = scene;
  const state = stored
    ? fold(new State(NO_TERMS), decodeFacts((await store.read(session.id)).facts, rules))
    : await look(scene, opening);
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
  const { store, approvals, activity } = runtime;
  for (const child of (await relativesOf(store, id)).children) {
    if (await wasRemoved(store, child)) await markReset(store, child);
    await deleteConversation(runtime, child);
  }
  await erase(store, id);
  await activity.forget(id);
  // Listing drops the pointers to requests that are gone.
  await approvals.pending(id);
}
