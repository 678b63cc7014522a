import type { Call, Labelled, Outcome } from "../api/call.ts";
import { revealTool } from "../api/reveal.ts";
import { childId } from "../isolation/children.ts";
import type { Ledger } from "../kernel/state.ts";
import { type Resolved, resolveManifest } from "../plan/manifest.ts";
import { readsOf } from "../plan/plan.ts";
import { fieldText, fillHandles, handleIds } from "../sealed/handles.ts";
import { Hold } from "../storage/holds.ts";
import { carriedBy, loadValues } from "./examine.ts";
import { labelOutcome, type Running, withholdFor } from "./label.ts";
import type { Scene } from "./scene.ts";
import { holdPrefix } from "./storage-writes.ts";

function understood({ session }: Scene, call: Call): Resolved | undefined {
  try {
    const resolved = resolveManifest(call, session.rules);
    readsOf(resolved, session.rules);
    return resolved;
  } catch {
    // The call has run, so all that is left is to treat its result as of unknown origin.
    return undefined;
  }
}

export function bareRunning(call: Call, ledger: Ledger): Running {
  const unknown = { resolved: undefined, own: undefined, child: undefined, follows: undefined };
  return {
    ...unknown,
    call,
    ledger,
    context: ledger.context,
    readsStorage: true,
    carried: [],
    sealedIn: false,
    shadowed: false,
  };
}

/** Labels the outcome of a call that was admitted in another process, or by nobody. Never rejects. */
export async function labelLate(scene: Scene, call: Call, outcome: Outcome): Promise<Labelled> {
  const { runtime, session } = scene;
  try {
    const ledger = await session.sync();
    const values = await loadValues(scene, handleIds(call.args));
    const args = fillHandles(
      call.args,
      (id, path) => fieldText(values.get(id) ?? { text: "" }, path) ?? "",
    );
    const resolved = understood(scene, { ...call, args });
    const child = childId(session.id, call.id);
    const labelled = await labelOutcome(
      scene,
      {
        ...bareRunning(call, ledger),
        resolved,
        carried: carriedBy(values),
        sealedIn: values.size > 0 && call.tool !== revealTool.name,
        child: ledger.children.has(child) || resolved?.manifest.isolate ? child : undefined,
      },
      outcome,
    );
    if (call.id !== undefined && !outcome.partial && resolved?.manifest.writes.length) {
      await Hold.releaseAll(runtime.store, holdPrefix(session.id, call)).catch(() => undefined);
    }
    return labelled;
  } catch (error) {
    return withholdFor(scene, bareRunning(call, session.emptyLedger()), outcome, error);
  }
}
