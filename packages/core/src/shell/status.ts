import type { ConversationStatus } from "../api/conversation.ts";
import { grantText } from "../budget/budget.ts";
import { isChainCapsError } from "../errors.ts";
import { markReset, wasRemoved } from "../history/resets.ts";
import { boundsOf } from "../kernel/bound.ts";
import type { Write } from "../kernel/planned.ts";
import { fold, State } from "../kernel/state.ts";
import { canonicalise } from "../names/canonical.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { NO_TERMS } from "../plan/terms.ts";
import { reachOf } from "../records/reach.ts";
import { erase, relativesOf } from "../retention/family.ts";
import { decodeFacts } from "../store/facts.ts";
import { look } from "./load.ts";
import type { Opening, Runtime, Scene } from "./scene.ts";

function writesTo(destination: string, rules: Rulebook): Write[] {
  const [kind = "", ...rest] = destination.split(":");
  const written = rest.join(":");
  try {
    return canonicalise(kind, written, rules).map((one) => rules.asWrite({ ...one, written }));
  } catch (error) {
    if (isChainCapsError(error)) return [];
    throw error;
  }
}

/** A grant lifts only what had been read by then, so a later read can stand in its way. */
function stillHolds(destination: string, state: State, rules: Rulebook): boolean {
  const writes = writesTo(destination, rules);
  return state.context.restrictions.every(
    (one) =>
      state.grants.get(destination)?.has(one.id) === true ||
      one.budget.unrestricted ||
      writes.some((write) => one.budget.allows(write, boundsOf(state, write, one))),
  );
}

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
    grants: [...state.grants.keys()].filter((destination) => stillHolds(destination, state, rules)),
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
