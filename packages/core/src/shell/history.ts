import { sourcesOf } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import type { Ledger } from "../kernel/state.ts";
import { givenRestriction, parseResource, unknownOrigin } from "../plan/given.ts";
import { namingFacts } from "../plan/named.ts";
import { compileExtra } from "../policy/extra.ts";
import type { BudgetInput } from "../policy/input.ts";
import { announce, decisionOf } from "../records/record.ts";
import { Region } from "../scope/region.ts";
import { seenFact, seenId } from "../store/session.ts";
import { intakeOf, storedInflows } from "./inflows.ts";
import type { Scene } from "./scene.ts";

/** A message that is about to be sent to the model. */
export type HistoryMessage =
  | { readonly role: "system" }
  | { readonly role: "user"; readonly text: string }
  | {
      readonly role: "assistant";
      readonly text?: string | undefined;
      readonly callIds?: readonly string[] | undefined;
    }
  | { readonly role: "tool"; readonly callId: string }
  /** Text in a user's role that no user wrote, such as a summary of earlier messages. */
  | { readonly role: "summary"; readonly text: string };

/** One request to the model. */
export interface Turn {
  /**
   * Notes a call as the model emits it. It is then judged by what the model had seen, so that the
   * verdicts of parallel calls do not depend on which of them finishes first.
   */
  issue(call: { readonly id: string; readonly tool: string }): void;
  /** Records the reply, as it will come back in the history. */
  record(reply: {
    readonly texts?: readonly string[];
    readonly callIds?: readonly string[];
  }): Promise<void>;
}

/** Context that is no tool's result. With neither `origins` nor `budget`, it gets `[display]`. */
export interface ContextLabel {
  /** Where it is from, such as `file:/srv/docs/plan.md`. An empty list says that it adds nothing. */
  readonly origins?: readonly string[] | undefined;
  /** Its budget, in place of the default for origins that no source names. */
  readonly budget?: BudgetInput | undefined;
  /** The text of the message that holds it, which then counts as recorded. */
  readonly text?: string | undefined;
  /** The call whose result holds it, which then counts as recorded. */
  readonly callId?: string | undefined;
}

function isRecorded(
  message: Exclude<HistoryMessage, { role: "system" | "user" }>,
  { seen }: Ledger,
): boolean {
  if (message.role === "tool") return seen.has(seenId.result(message.callId));
  if (message.text?.trim() && !seen.has(seenId.text(message.text))) return false;
  if (message.role === "summary" || message.callIds === undefined) return true;
  return message.callIds.every((id) => seen.has(seenId.result(id)) || seen.has(seenId.call(id)));
}

async function narrow(
  scene: Scene,
  ledger: Ledger,
  tool: string,
  restrictions: readonly Restriction[],
  facts: readonly string[],
) {
  const kept = ledger.toStore(restrictions);
  await scene.session.add([...ledger.unstoredPrompt, ...kept], facts);
  if (kept.every((restriction) => ledger.has(restriction))) return;
  const fields = {
    origins: sourcesOf(restrictions),
    lineage: ledger.context.lineage,
    outcome: "shown",
  } as const;
  await announce(
    scene.runtime,
    decisionOf(scene, { tool }, { phase: "context", verdict: "allow", executed: true, ...fields }),
  );
}

const IDLE_TURN: Turn = { issue: () => undefined, record: () => Promise.resolve() };

async function openTurn(
  scene: Scene,
  messages: readonly HistoryMessage[],
  nested: boolean,
): Promise<Turn> {
  const { session } = scene;
  let ledger = await session.sync();
  const inTool = nested || ledger.hasParent;
  const secret = (one: Restriction) => !one.budget.displayable && one.origin.kind !== "prompt";
  if (ledger.hasParent && ledger.context.restrictions.some(secret)) {
    throw new ChainCapsError(
      "not-displayable",
      "This sub-agent was given a value that no model may see.",
    );
  }
  const unrecorded = new Set<string>();
  for (const message of messages) {
    if (message.role === "system" || message.role === "user") continue;
    // Remembering costs more than hashing a short text again.
    const isLong = message.role !== "tool" && (message.text?.length ?? 0) > 2048;
    if (isLong && ledger.audited.has(message)) continue;
    if (!isRecorded(message, ledger)) unrecorded.add(message.role);
    else if (isLong) ledger.audited.add(message);
  }
  const lost = [...unrecorded]
    .map((role) => unknownOrigin(`${role}-message`))
    .filter((one) => !ledger.has(one));
  const last = messages.findLast((message) => message.role !== "system");
  const naming = last?.role === "user" && !inTool ? namingFacts(last.text, session.rules) : [];
  if (lost.length + naming.length + ledger.unstoredPrompt.length > 0) {
    await narrow(scene, ledger, "(history)", lost, naming);
    ledger = await session.sync();
  }
  // Calls left over from an earlier reply were never run; a sub-agent's turn leaves its siblings be.
  if (!inTool) session.issued.clear();
  const { context } = ledger;
  return {
    issue: ({ id, tool }) => session.issue(id, tool, context),
    record: ({ texts = [], callIds = [] }) => {
      const ids = [
        ...texts.filter((text) => text.trim()).map(seenId.text),
        ...callIds.map(seenId.call),
      ];
      return session.addRecords(ids.map(seenFact));
    },
  };
}

export function beginTurn(
  scene: Scene,
  messages: readonly HistoryMessage[],
  nested: boolean,
): Promise<Turn> {
  const turn = openTurn(scene, messages, nested);
  return scene.runtime.shadow ? turn.catch(() => IDLE_TURN) : turn;
}

export async function labelContext(
  scene: Scene,
  { origins, budget, text, callId }: ContextLabel,
): Promise<void> {
  const { runtime, session } = scene;
  const { rules } = session;
  const targets = (origins ?? []).flatMap((name) => parseResource(name, rules));
  const intake = intakeOf(
    targets.map((target) => ({ target, readers: [], fromResult: false })),
    rules,
  );
  const stored = intake.storage.length > 0 ? await storedInflows(intake, runtime.store, rules) : [];
  const ruled = intake.inflows.filter(
    ({ restriction }) => budget === undefined || !rules.isDefault(restriction),
  );
  let restrictions = [...ruled, ...stored].map((inflow) => inflow.restriction);
  if (budget !== undefined) {
    const given = rules.budget(compileExtra(rules).budget(budget));
    const regions =
      targets.length > 0
        ? targets.map((target) => target.region)
        : [new Region("context", ["given"])];
    restrictions.push(...regions.map((region) => givenRestriction(region, given)));
  } else if (origins === undefined) {
    restrictions.push(unknownOrigin("context"));
  }
  const barred = restrictions.find(
    (one) => !one.budget.displayable && one.origin.kind !== "prompt",
  );
  if (barred && !runtime.shadow) {
    throw new ChainCapsError(
      "not-displayable",
      `Data from ${barred.origin.text} may not be shown to the model.`,
    );
  }
  if (barred) restrictions = restrictions.map((one) => one.with({ marks: { shadow: true } }));
  const ids = [
    ...(text === undefined ? [] : [seenId.text(text)]),
    ...(callId === undefined ? [] : [seenId.result(callId)]),
  ];
  if (restrictions.length === 0) return session.addRecords(ids.map(seenFact));
  await narrow(scene, await session.sync(), "(context)", restrictions, ids.map(seenFact));
}
