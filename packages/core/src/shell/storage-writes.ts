import type { Call } from "../api/call.ts";
import type { Context } from "../budget/context.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { isSameResource } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { parseResource } from "../plan/given.ts";
import { isNamed } from "../plan/named.ts";
import { namesOf } from "../scope/target.ts";
import { Hold } from "../storage/holds.ts";
import { labelKey, storeLabels } from "../storage/labels.ts";
import type { Named } from "../template/expand.ts";
import { randomHex, shortDigest } from "../text/digest.ts";
import type { Assessment } from "./assess.ts";
import type { Scene } from "./scene.ts";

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

async function storeFrozen(
  { runtime, session }: Scene,
  written: readonly Named[],
  { restrictions, ledger }: { restrictions: readonly Restriction[]; ledger: Ledger },
): Promise<void> {
  if (restrictions.length === 0) return;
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
  await storeLabels(
    runtime.store,
    written,
    distinct(restrictions.map((one) => one.frozen(destinations))),
  );
}

/** Records the call's budget on the storage that it is about to write. */
export function labelWrites(
  scene: Scene,
  assessment: Assessment,
  ledger: Ledger,
  context: Context,
): Promise<void> {
  const written = storageWrites(scene, assessment);
  // What a resource holds already need not be recorded on it again.
  const inflows = assessment.inflows.filter(
    ({ read }) => !(read && written.every((write) => isSameResource(read, write))),
  );
  const restrictions = [...context.restrictions, ...inflows.map((inflow) => inflow.restriction)];
  return storeFrozen(scene, written, { restrictions, ledger });
}

/** Records the conversation's budget on storage that is written without any call to judge. */
export async function labelStorage(scene: Scene, resource: string): Promise<void> {
  const { session } = scene;
  const written = parseResource(resource, session.rules);
  if (!written.every(({ region }) => session.rules.isStorage(region))) {
    throw new ChainCapsError(
      "invalid-input",
      "Only file, memory and kinds marked as storage keep labels.",
    );
  }
  const ledger = await session.sync();
  await storeFrozen(scene, written, { restrictions: ledger.context.restrictions, ledger });
}
