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

/** Keeps other calls from racing this one on storage, if they could. */
export async function holdFor(store: Store, conversation: string, { call, plan, judgement }: Case) {
  const { moved, labelled, label, bringsMore } = judgement;
  const restricts = label.some(({ budget }) => !budget.unrestricted);
  if (!restricts && moved.length === 0) return undefined;
  const writes = restricts ? labelled.flatMap(namesOf).map(labelKey) : [];
  const reads = moved.flatMap(namesOf).map(labelKey);
  const name = call.id === undefined ? undefined : nameOf(conversation, call);
  const context = plan.context.digest;
  return Hold.take(store, { conversation, context, reads, writes, bringsMore }, name);
}

/** Ends the hold of a call that another process admitted. One that cannot be removed lapses. */
export async function releaseHoldOf(store: Store, conversation: string, call: Call): Promise<void> {
  await Hold.releaseAll(store, nameOf(conversation, call)).catch(() => undefined);
}
