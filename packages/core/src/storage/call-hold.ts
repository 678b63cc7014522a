// When a call needs a hold, and how another process finds it.
import type { Call } from "../api/call.ts";
import type { Case } from "../plan/call.ts";
import { namesOf } from "../scope/target.ts";
import type { Store } from "../store/store.ts";
import { shortDigest } from "../text/digest.ts";
import { Hold } from "./holds.ts";
import { labelKey } from "./label-keys.ts";

function nameOf(conversation: string, call: Call): string {
  return shortDigest(JSON.stringify([conversation, call.id]));
}

const restricts = ({ label }: Case["judgement"]) =>
  label.some(({ budget }) => !budget.unrestricted);

/** Whether other calls could race this one on storage. */
export function needsHold({ judgement }: Case): boolean {
  return judgement.moved.length > 0 || restricts(judgement);
}

/** Keeps other calls from racing one that {@link needsHold}. */
export async function holdFor(store: Store, conversation: string, { call, plan, judgement }: Case) {
  const { moved, labelled, bringsMore } = judgement;
  const writes = restricts(judgement) ? labelled.flatMap(namesOf).map(labelKey) : [];
  const reads = moved.flatMap(namesOf).map(labelKey);
  const name = call.id === undefined ? undefined : nameOf(conversation, call);
  const context = plan.context.digest;
  return Hold.take(store, { conversation, context, reads, writes, bringsMore }, name);
}

/** Ends the hold of a call that another process admitted. One that cannot be removed lapses. */
export async function releaseHoldOf(store: Store, conversation: string, call: Call): Promise<void> {
  await Hold.releaseAll(store, nameOf(conversation, call)).catch(() => undefined);
}
