// One request to the model: the audit of its history, and the record of its reply.
import type { HistoryMessage, Turn } from "../api/conversation.ts";
import { givenRestriction, type Restriction, unknownOrigin } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { isPartOf } from "../history/replies.ts";
import { resetMark, wasReset } from "../history/resets.ts";
import { auditHistory, isRecorded, mayAskModel, recordsOf } from "../kernel/context.ts";
import { seen, seenId } from "../kernel/facts.ts";
import { mayShow } from "../kernel/show.ts";
import type { State } from "../kernel/state.ts";
import { planUnrecorded, ruledUnlabelled, UNLABELLED } from "../plan/unrecorded.ts";
import { compileExtra } from "../policy/extra.ts";
import type { BudgetInput } from "../policy/input.ts";
import { Region } from "../scope/region.ts";
import { withLabels } from "../storage/labels.ts";
import { addUserMessage } from "./context.ts";
import { isInTool, load, takeIn } from "./load.ts";
import type { Opening, Scene } from "./scene.ts";

const ADOPTED = "(adopted)";
/** An adoption covers the history up to the first reply that we see. This records that reply. */
const ADOPTION_OVER = seenId.text("\0adopted");

function isAdopting({ context, seen: records }: State): boolean {
  return (
    !records.has(ADOPTION_OVER) && context.restrictions.some(({ rule }) => rule.key === ADOPTED)
  );
}

export async function adopt(scene: Scene, opening: Opening, budget: BudgetInput): Promise<void> {
  const { store, rules, session } = scene;
  const own = rules.budget(compileExtra(rules).budget(budget));
  const state = await load(scene, opening);
  if (await wasReset(store, session.id)) return;
  const added = [givenRestriction(new Region("adopted", ["history"]), own, ADOPTED)];
  await takeIn(scene, state, { tool: "(history)", added, more: [] });
}

/** Records the texts that only look new: the application's fixed ones, and parts of our replies. */
async function recognise(scene: Scene, lost: readonly HistoryMessage[]): Promise<void> {
  const texts = lost.flatMap((message) => (message.role === "assistant" && message.text) || []);
  if (texts.length === 0) return;
  const copies = await scene.replies.latest();
  const ours = texts.filter((text) => scene.fixedTexts.has(text.trim()) || isPartOf(copies, text));
  await scene.session.addRecords(ours.map(seenId.text).map(seen));
}

/** What the rest bring in. Where they may go further than the screen, a result meets its tool's reads. */
async function restrictionsOf(scene: Scene, state: State, lost: readonly HistoryMessage[]) {
  const { store, rules, session } = scene;
  const fallbacks = auditHistory(state, lost);
  const adopting = isAdopting(state);
  const isRuled = rules.locate("source", UNLABELLED) !== undefined;
  if (!(adopting || isRuled) || (await wasReset(store, session.id))) return fallbacks;
  const added: Restriction[] = adopting
    ? []
    : fallbacks.flatMap((one) => ruledUnlabelled(one, rules));
  for (const message of lost) {
    if (message.role !== "tool" || !message.call) continue;
    const outcome = message.outcome ?? { error: "unknown" };
    const { reads, pass } = planUnrecorded(message.call, outcome, state.context, scene);
    const labelled = await withLabels(scene, reads, state);
    added.push(...pass, ...labelled.flatMap(({ restrictions }) => restrictions));
  }
  // What may not be shown is in the history already. It gets no more than it would without us.
  return added.map((one) => (mayShow(one, "model") ? one : unknownOrigin("tool-message")));
}

async function audit(scene: Scene, before: State, messages: readonly HistoryMessage[]) {
  const unknown = messages.filter((message) => !isRecorded(before, message));
  await recognise(scene, unknown);
  const state = unknown.length > 0 ? await scene.session.load() : before;
  const lost = unknown.filter((message) => !isRecorded(state, message));
  const added = lost.length > 0 ? await restrictionsOf(scene, state, lost) : [];
  // Once their restrictions are stored, they are on record like any others.
  await takeIn(scene, state, { tool: "(history)", added, more: lost.flatMap(recordsOf) });
  return lost.length > 0 ? scene.session.load() : state;
}

export async function beginTurn(
  scene: Scene,
  opening: Opening,
  messages: readonly HistoryMessage[],
): Promise<Turn> {
  const { store, session, issued, replies } = scene;
  const mark = await resetMark(store, session.id);
  // A reply that outlasts a reset holds what the conversation has forgotten, so it gets no record.
  const isStale = () =>
    resetMark(store, session.id).then(
      (now) => now !== mark,
      () => false,
    );
  const before = await load(scene, opening);
  if (!mayAskModel(before)) {
    const message = "This sub-agent was given a value that no model may see.";
    throw new ChainCapsError("not-displayable", message);
  }
  const state = await audit(scene, before, messages);
  const last = messages.findLast(({ role }) => role !== "system");
  if (last?.role === "user" && !opening.nested) {
    await addUserMessage(scene, opening, last.text);
    // Old copies are dropped once in each of the user's turns.
    await replies.latest();
  }
  // Calls left over from an earlier reply were never run; a sub-agent's turn leaves its siblings be.
  if (!isInTool(opening, state)) issued.clear();
  const { context } = state;
  // No user stops a sub-agent's reply and sends it again.
  const copy = opening.nested ? undefined : replies.newCopy(isStale);
  return {
    issue: ({ id, tool }) => issued.add(id, tool, context),
    show: (part, text) => copy?.set(part, text),
    async record({ texts = [], callIds = [] }) {
      const said = texts.filter((text) => text.trim());
      for (const text of said) copy?.set(text, text);
      const ids = [...said.map(seenId.text), ...callIds.map(seenId.call)];
      if (ids.length === 0 || (await isStale())) return;
      if (isAdopting(state)) ids.push(ADOPTION_OVER);
      await Promise.all([session.addRecords(ids.map(seen)), copy?.save()]);
    },
  };
}
