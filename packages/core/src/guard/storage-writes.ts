import type { Context } from "../budget/context.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { Hold } from "../state/holds.ts";
import { labelKey, namesOf, storeLabels } from "../state/labels.ts";
import type { Ledger } from "../state/ledger.ts";
import type { Named } from "../template/expand.ts";
import { randomHex, shortDigest } from "../text/digest.ts";
import type { Assessment } from "./assess.ts";
import type { Call } from "./call.ts";
import { isSameResource } from "./judge.ts";
import { isNamed } from "./named.ts";
import type { Scene } from "./runtime.ts";

export function storageWrites({ session }: Scene, { plan }: Assessment): Named[] {
  return plan?.writes.filter(({ region }) => session.rules.isStorage(region)) ?? [];
}

/** Lets another process find the hold of a call by its id. */
export function holdPrefix(conversation: string, call: Call): string {
  return `${shortDigest(JSON.stringify([conversation, call.id]))}:`;
}

/** Keeps other calls from racing this one on storage, if they could. */
export function holdFor(
  scene: Scene,
  call: Call,
  assessment: Assessment,
  context: Context,
): Promise<Hold> | undefined {
  const { moved, inflows } = assessment;
  const written = storageWrites(scene, assessment);
  if (moved.length === 0 && written.length === 0) return undefined;
  const bringsMore = inflows.some(
    ({ restriction, read }) =>
      !restriction.budget.unrestricted &&
      !(read && written.every((write) => isSameResource(read, write))),
  );
  const writes =
    bringsMore || context.groups.length > 0 ? written.flatMap(namesOf).map(labelKey) : [];
  const reads = moved.flatMap(namesOf).map(labelKey);
  if (reads.length === 0 && writes.length === 0) return undefined;
  const conversation = scene.session.id;
  const id = (reads.length > 0 ? holdPrefix(conversation, call) : "") + randomHex(8);
  return Hold.take(scene.runtime.store, id, {
    conversation,
    context: context.digest,
    reads,
    writes,
    bringsMore,
  });
}

/** Records the call's budget on the storage that it is about to write. */
export async function labelWrites(
  scene: Scene,
  assessment: Assessment,
  ledger: Ledger,
  context: Context,
): Promise<void> {
  const { runtime, session } = scene;
  const written = storageWrites(scene, assessment);
  const destinations = (bound: "named" | "known", kind: string) => [
    ...ledger[bound].ofKind(kind),
    // Of a kind that is found only by searching the user's words, we can list what is used now.
    ...written
      .filter(
        (write) =>
          bound === "named" && write.region.kind === kind && isNamed(write, ledger, session.rules),
      )
      .map((write) => write.region),
  ];
  // What a resource holds already need not be recorded on it again.
  const inflows = assessment.inflows.filter(
    ({ read }) => !(read && written.every((write) => isSameResource(read, write))),
  );
  const restrictions = [
    ...context.restrictions,
    ...inflows.map((inflow) => inflow.restriction),
  ].map((one): Restriction =>
    one.with({ budget: one.budget.frozen(destinations), marks: { unseen: true, frozen: true } }),
  );
  if (restrictions.length > 0) await storeLabels(runtime.store, written, distinct(restrictions));
}
