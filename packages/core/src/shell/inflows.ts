import type { Inflow } from "../kernel/call.ts";
import { andBeneath } from "../names/directory.ts";
import type { Read } from "../plan/plan.ts";
import { read } from "../plan/read.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Target } from "../scope/target.ts";
import { findLabels } from "../storage/labels.ts";
import type { Store } from "../store/store.ts";
import type { Named } from "../template/expand.ts";

/** What a call's reads bring in by the policy, and the storage whose labels come on top. */
export interface Intake {
  readonly inflows: Inflow[];
  readonly reached: Target[];
  readonly storage: { readonly target: Target; readonly read: Named }[];
}

/** With `unseen`, the origins were named by something that the model does not see. */
export function intakeOf(reads: readonly Read[], rules: Rulebook, unseen = false): Intake {
  const intake: Intake = { inflows: [], reached: [], storage: [] };
  for (const { target: named, readers, moves } of reads) {
    const { restrictions, reached } = read(rules, named, readers, unseen);
    for (const restriction of restrictions)
      intake.inflows.push({ restriction, through: "read", read: named });
    for (const target of reached) {
      intake.reached.push(target);
      if (!rules.isStorage(target.region)) continue;
      // No disk says whether it is a folder, but a label beneath it would.
      const mayBeFolder = moves === true && target.found === undefined;
      intake.storage.push({ target: mayBeFolder ? andBeneath(target) : target, read: named });
    }
  }
  return intake;
}

/** The labels that earlier writes left on what is read. */
export async function storedInflows(
  { storage }: Pick<Intake, "storage">,
  store: Store,
  rules: Rulebook,
): Promise<Inflow[]> {
  const labels = await findLabels(
    store,
    rules,
    storage.map(({ target }) => target),
  );
  return labels.flatMap((restrictions, at) =>
    restrictions.map((restriction): Inflow => ({
      restriction,
      through: "read",
      read: storage[at]?.read,
    })),
  );
}
