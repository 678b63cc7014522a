import type { Call, Labelled, Outcome } from "../api/call.ts";
import { revealTool } from "../api/reveal.ts";
import { type Context, sourcesOf } from "../budget/context.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { childRestrictions } from "../isolation/children.ts";
import type { Finding } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { limits } from "../limits.ts";
import { fitsOutput, mayRelease } from "../plan/declassify.ts";
import { ceilingRestrictions, unknownOrigin } from "../plan/given.ts";
import type { Resolved } from "../plan/manifest.ts";
import { destinationFact } from "../plan/named.ts";
import { certainRegions } from "../plan/plan.ts";
import { isFailure, readRestrictions, resultOf, usesResult } from "../plan/result-reads.ts";
import { concealed, concealerFor } from "../records/conceal.ts";
import { denialMessage, reasonsOf, sealedMessage } from "../records/denial.ts";
import { announce, announceRefusal, decisionOf, type DecisionFields } from "../records/record.ts";
import { type Contents, HOLDS_SEALED, seal } from "../sealed/handles.ts";
import { seenFact, seenId } from "../store/session.ts";
import { NO_RESULT } from "../template/hole.ts";
import { flatten, itemsOf } from "../template/result.ts";
import { findingOf } from "./assess.ts";
import type { Scene } from "./scene.ts";

/** What labelling needs to know of a call that has been let run. */
export interface Running {
  readonly call: Call;
  /** Undefined if the call could not be understood, and ran all the same. */
  readonly resolved: Resolved | undefined;
  readonly ledger: Ledger;
  readonly context: Context;
  /** What its reads were found to bring in before it ran, if that was looked at. */
  readonly own: readonly Restriction[] | undefined;
  readonly readsStorage: boolean;
  readonly carried: readonly Restriction[];
  /** Its arguments held a handle, or its caller asked for a seal. */
  readonly sealedIn: boolean;
  readonly child: string | undefined;
  /** The id of its first record. */
  follows: string | undefined;
  /** Only shadow mode let it run. */
  readonly shadowed: boolean;
}

const SHOWN: Labelled = { status: "shown" };
const DROPPED: Labelled = { status: "replaced", message: "", isError: false };

interface Label {
  readonly restrictions: readonly Restriction[];
  readonly sealed: boolean;
  readonly released: boolean;
}

function labelOf(
  { session: { rules } }: Scene,
  running: Running,
  outcome: Outcome,
  read: readonly Restriction[],
  hidden: readonly Restriction[],
): Label {
  const manifest = running.resolved?.manifest;
  const pass = manifest && rules.toolRestriction(manifest, "pass");
  const extra = [...(pass ? [pass] : []), ...ceilingRestrictions(outcome.ceiling, rules)];
  const all = hidden.length + extra.length === 0 ? read : [...read, ...hidden, ...extra];
  if (running.call.tool === revealTool.name)
    return { restrictions: all, sealed: false, released: false };
  const asksSeal = (restriction: Restriction) => restriction.budget.seal;
  const enclosed = running.sealedIn || running.child !== undefined;
  if (!manifest?.declassifies)
    return { restrictions: all, sealed: enclosed || all.some(asksSeal), released: false };

  const result = resultOf(outcome);
  const replaced = new Set([...read, ...hidden].filter((one) => mayRelease(manifest, one, rules)));
  if (outcome.partial || result === NO_RESULT || !fitsOutput(manifest.declassifies, result)) {
    return {
      restrictions: all,
      sealed: enclosed || replaced.size > 0 || all.some(asksSeal),
      released: false,
    };
  }
  const wider = replaced.size > 0 ? rules.toolRestriction(manifest, "declassified") : undefined;
  const restrictions = [...all.filter((one) => !replaced.has(one)), ...(wider ? [wider] : [])];
  const stillHidden = hidden.some((one) => !replaced.has(one) && !one.budget.unrestricted);
  return {
    restrictions,
    sealed: stillHidden || restrictions.some(asksSeal),
    released: wider !== undefined,
  };
}

function vouchedFacts(
  { session: { rules } }: Scene,
  { resolved }: Running,
  outcome: Outcome,
): string[] {
  const result = resultOf(outcome);
  if (!resolved?.manifest.vouches.length || result === NO_RESULT) return [];
  return itemsOf(result)
    .flatMap((item) =>
      certainRegions(
        resolved.manifest.vouches,
        { args: resolved.args, vars: rules.vars, result: item },
        rules,
      ),
    )
    .filter((region) => region.isSingle)
    .map((region) => destinationFact("known", region));
}

/** What to seal, or undefined if it is too long. */
function contentsOf(outcome: Outcome): Contents | undefined {
  const failed = isFailure(outcome) || undefined;
  const contents = flatten(
    "error" in outcome && failed ? outcome.error : (outcome as { result: unknown }).result,
  );
  return contents.text.length <= limits.sealedLength ? { ...contents, failed } : undefined;
}

// The model gets a handle for this like any other, or it would learn something about the value.
const TOO_LONG: Contents = {
  text: `The result is longer than ${limits.sealedLength} characters [limit-exceeded].`,
  failed: true,
};

function recordOf(
  scene: Scene,
  { call, follows, context, child, carried }: Running,
  fields: Partial<DecisionFields>,
) {
  const defaults = {
    phase: "result",
    follows,
    child,
    verdict: "allow",
    executed: true,
    lineage: context.lineage,
  } as const;
  const decision = decisionOf(scene, call, { ...defaults, ...fields });
  return concealed(decision, concealerFor(call.args, carried));
}

async function withhold(
  scene: Scene,
  running: Running,
  outcome: Outcome,
  findings: readonly Finding[],
  read: readonly Restriction[] = [],
): Promise<Labelled> {
  const code = findings[0]?.code ?? "result-withheld";
  const fields = {
    verdict: "deny",
    code,
    outcome: "withheld",
    origins: sourcesOf(read),
    reasons: reasonsOf(findings),
  } as const;
  await announceRefusal(scene.runtime, recordOf(scene, running, fields));
  if (scene.runtime.shadow) {
    const kept = (read.length > 0 ? read : [unknownOrigin("result")]).map((one) =>
      one.with({ marks: { shadow: true } }),
    );
    await scene.session.add(kept).catch(() => undefined);
  }
  if (!outcome.partial)
    await scene.session.recordAnswer(running.call.id, { storeIsDown: code.startsWith("store-") });
  if (scene.runtime.shadow) return SHOWN;
  // Which origin it was came from the result, so the model may not hear it.
  const told =
    code === "result-withheld"
      ? [{ code, askable: false, message: "It holds data that may not be shown to the model." }]
      : findings;
  const message = denialMessage(
    { code, findings: told, routes: [] },
    undefined,
    "The tool ran, but ChainCaps withheld its result",
  );
  return { status: "replaced", message, isError: true };
}

async function labelOrThrow(scene: Scene, running: Running, outcome: Outcome): Promise<Labelled> {
  const { runtime, session } = scene;
  const { call, resolved, ledger, own, child } = running;
  const settled =
    own !== undefined && resolved !== undefined && !running.readsStorage && !usesResult(resolved);
  const read = settled ? own : await readRestrictions(scene, running, outcome);
  const inChild =
    child === undefined ? undefined : await childRestrictions(scene, child, running.context);
  if (inChild?.lost)
    throw new ChainCapsError("guard-error", "The budget of the work inside this tool is lost.");
  const hidden = inChild ? [...running.carried, ...inChild.restrictions] : running.carried;
  const label = labelOf(scene, running, outcome, read, hidden);
  const restrictions = distinct(label.restrictions);
  const seen = call.id === undefined ? [] : [seenFact(seenId.result(call.id))];

  if (label.sealed && !runtime.shadow) {
    if (outcome.partial) return DROPPED;
    const unseen =
      resolved && usesResult(resolved)
        ? restrictions.map((one) => one.with({ marks: { unseen: true } }))
        : restrictions;
    const contents = contentsOf(outcome);
    await session.add(ledger.unstoredPrompt, [...seen, HOLDS_SEALED]);
    const handle = await seal(runtime.store, session.id, {
      ...(contents ?? TOO_LONG),
      restrictions: unseen,
    });
    const code = contents ? undefined : "limit-exceeded";
    await announce(
      runtime,
      recordOf(scene, running, { outcome: "sealed", code, origins: sourcesOf(restrictions) }),
    );
    return { status: "replaced", handle, message: sealedMessage(handle), isError: false };
  }
  const barred = restrictions.filter(
    (one) => !one.budget.displayable && one.origin.kind !== "prompt",
  );
  if (barred.length > 0 && !label.sealed) {
    const findings = barred.map((restriction): Finding => ({
      code: "result-withheld",
      askable: false,
      restriction,
      through: "read",
    }));
    return withhold(scene, running, outcome, findings, restrictions);
  }
  const kept = running.shadowed
    ? restrictions.map((one) => one.with({ marks: { shadow: true } }))
    : restrictions;
  const vouched = running.shadowed ? [] : vouchedFacts(scene, running, outcome);
  // Stored even if we believe that it is there: the conversation may have been reset meanwhile.
  await session.add([...ledger.unstoredPrompt, ...ledger.toStore(kept)], [...vouched, ...seen]);
  if (runtime.listeners.length > 0 && !running.shadowed) {
    const foretold = new Set([...(own ?? []), ...running.carried].map((one) => one.fact));
    if (
      label.sealed ||
      label.released ||
      own === undefined ||
      restrictions.some((one) => !foretold.has(one.fact))
    ) {
      await announce(
        runtime,
        recordOf(scene, running, {
          outcome: label.sealed ? "sealed" : "shown",
          origins: sourcesOf(restrictions),
        }),
      );
    }
  }
  return SHOWN;
}

/** The second phase of a call: stores the outcome's label, and says what the model may get. */
export function labelOutcome(scene: Scene, running: Running, outcome: Outcome): Promise<Labelled> {
  return labelOrThrow(scene, running, outcome).catch((error: unknown) =>
    withholdFor(scene, running, outcome, error),
  );
}

export function withholdFor(
  scene: Scene,
  running: Running,
  outcome: Outcome,
  error: unknown,
): Promise<Labelled> {
  return withhold(scene, running, outcome, [findingOf(error)]);
}
