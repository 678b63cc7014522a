import type { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { type DenialCode, isChainCapsError } from "../errors.ts";
import { ENOUGH, type Finding, holdsAlready, type Inflow, judge } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { mayRelease } from "../plan/declassify.ts";
import type { Resolved } from "../plan/manifest.ts";
import { type Plan, planOf } from "../plan/plan.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Target } from "../scope/target.ts";
import { type Intake, intakeOf, storedInflows } from "./inflows.ts";
import type { Runtime } from "./scene.ts";

/** What a call is judged against. */
export interface Standing {
  readonly runtime: Runtime;
  readonly rules: Rulebook;
  readonly ledger: Ledger;
  readonly context: Context;
  /** The restrictions of the sealed values in its arguments. */
  readonly carried: readonly Restriction[];
  /** The caller seals the result, whatever its sources say. */
  readonly seal: boolean;
}

/** A call, judged. Nothing has been changed. */
export interface Assessment {
  /** Undefined if the call could not be understood. */
  readonly plan: Plan | undefined;
  /** What its reads are sure to bring in: their sources' restrictions, and labels on storage. */
  readonly own: readonly Inflow[];
  /** All that feeds its writes besides the conversation, guesses at the result's origins included. */
  readonly inflows: readonly Inflow[];
  /** Storage that it reads while it writes somewhere else. */
  readonly moved: readonly Target[];
  readonly readsStorage: boolean;
  readonly findings: readonly Finding[];
}

const NO_INTAKE: Intake = { inflows: [], reached: [], storage: [] };

/** An error as a reason for denial. Only our own messages are known to hold no data. */
export function findingOf(error: unknown): Finding {
  if (!isChainCapsError(error)) {
    const name = error instanceof Error ? error.constructor.name : typeof error;
    return { code: "guard-error", askable: false, message: `The guard failed (${name}).` };
  }
  const isDenial = !["invalid-policy", "invalid-input", "missing-conversation"].includes(
    error.code,
  );
  return {
    code: isDenial ? (error.code as DenialCode) : "guard-error",
    askable: false,
    message: error.message,
  };
}

export function failed(finding: Finding): Assessment {
  return {
    plan: undefined,
    own: [],
    inflows: [],
    moved: [],
    readsStorage: false,
    findings: [finding],
  };
}

function displayFindings(
  plan: Plan,
  own: readonly Inflow[],
  guessed: readonly Inflow[],
  standing: Standing,
) {
  const { rules, seal, carried } = standing;
  const { manifest } = plan;
  const barred = ({ restriction }: Inflow) =>
    !restriction.budget.displayable &&
    !restriction.budget.seal &&
    restriction.origin.kind !== "prompt" &&
    !mayRelease(manifest, restriction, rules);
  const pass = rules.toolRestriction(manifest, "pass");
  const certain: readonly Inflow[] = pass ? [...own, { restriction: pass, through: "read" }] : own;
  const blocked = seal ? [] : certain.filter(barred);
  // Where no origin that the result could name may be shown, the tool need not run at all.
  if (!seal && guessed.length > 0 && guessed.every(barred)) blocked.push(...guessed);
  // A sub-agent is a model too.
  for (const restriction of manifest.isolate ? carried : []) {
    if (!restriction.budget.displayable) blocked.push({ restriction, through: "sealed" });
  }
  return blocked.map((inflow): Finding => ({ code: "not-displayable", askable: false, ...inflow }));
}

function conclude(plan: Plan, sure: Intake, guessed: Intake, standing: Standing): Assessment {
  const { runtime, rules, ledger, context, carried } = standing;
  const { manifest, writes } = plan;
  const own = sure.inflows;
  const sealed = carried.map((restriction): Inflow => ({ restriction, through: "sealed" }));
  const inflows =
    sealed.length + guessed.inflows.length === 0 ? own : [...own, ...guessed.inflows, ...sealed];
  const exec = manifest.exec && rules.budget(manifest.exec);
  const findings = judge({ writes, exec, context, inflows }, ledger, rules);
  if (inflows.length > 0 || manifest.pass)
    findings.unshift(...displayFindings(plan, own, guessed.inflows, standing).slice(0, ENOUGH));
  const trespass = runtime.protectedPaths.check(sure.reached, writes);
  if (trespass) findings.unshift(trespass);
  const storage =
    guessed.storage.length === 0 ? sure.storage : [...sure.storage, ...guessed.storage];
  const moved = storage
    .filter(({ read }) => writes.some((write) => !holdsAlready(write, read)))
    .map(({ target }) => target);
  // Throws now, before the tool runs, if its label could not be stored.
  if (own.length > 0) ledger.toStore(own.map((inflow) => inflow.restriction));
  return { plan, own, inflows, moved, readsStorage: storage.length > 0, findings };
}

/** Expands a call and judges it. Only a call that reads storage has to wait for the store. */
export function assess(
  resolved: Resolved,
  standing: Standing,
  unseen = false,
): Assessment | Promise<Assessment> {
  const { runtime, rules } = standing;
  const plan = planOf(resolved, rules);
  if (plan.reads.length === 0) return conclude(plan, NO_INTAKE, NO_INTAKE, standing);
  const isGuess = (read: Plan["reads"][number]) => read.fromResult;
  const sure = intakeOf(
    plan.reads.filter((read) => !isGuess(read)),
    rules,
    unseen,
  );
  const guessed = intakeOf(plan.reads.filter(isGuess), rules, unseen);
  // A guess matters only to the writes; the result's real origins are looked up once it exists.
  const labelled = [sure, ...(plan.writes.length > 0 ? [guessed] : [])].filter(
    (one) => one.storage.length > 0,
  );
  if (labelled.length === 0) return conclude(plan, sure, guessed, standing);
  const lookUps = labelled.map(async (intake) => {
    for (const inflow of await storedInflows(intake, runtime.store, rules))
      intake.inflows.push(inflow);
  });
  return Promise.all(lookUps).then(() => conclude(plan, sure, guessed, standing));
}
