// What reaches the model without being a tool's result: the history, and other context.
import type { ContextLabel } from "../api/call.ts";
import type { Turn } from "../api/conversation.ts";
import { ChainCapsError } from "../errors.ts";
import { auditHistory, type HistoryMessage, mayAskModel } from "../kernel/context.ts";
import { answered, seen, seenId } from "../kernel/facts.ts";
import { planContext } from "../plan/given.ts";
import { namingFacts } from "../plan/named.ts";
import { withLabels } from "../storage/labels.ts";
import { isInTool, load, takeIn } from "./load.ts";
import type { Opening, Scene } from "./scene.ts";

export async function addUserMessage(scene: Scene, opening: Opening, text: string): Promise<void> {
  const facts = namingFacts(text, scene.rules);
  if (facts.length > 0 && !isInTool(opening, await load(scene, opening)))
    await scene.session.add(facts);
}

export async function beginTurn(
  scene: Scene,
  opening: Opening,
  messages: readonly HistoryMessage[],
): Promise<Turn> {
  const { session, issued } = scene;
  const state = await load(scene, opening);
  if (!mayAskModel(state)) {
    const message = "This sub-agent was given a value that no model may see.";
    throw new ChainCapsError("not-displayable", message);
  }
  const last = messages.findLast(({ role }) => role !== "system");
  if (last?.role === "user") await addUserMessage(scene, opening, last.text);
  const added = auditHistory(state, messages);
  await takeIn(scene, state, { tool: "(history)", added, more: [] });
  const { context } = added.length > 0 ? await session.load() : state;
  // Calls left over from an earlier reply were never run; a sub-agent's turn leaves its siblings be.
  if (!isInTool(opening, state)) issued.clear();
  return {
    issue: ({ id, tool }) => issued.add(id, tool, context),
    record({ texts = [], callIds = [] }) {
      const said = texts.filter((text) => text.trim()).map(seenId.text);
      return session.addRecords([...said, ...callIds.map(seenId.call)].map(seen));
    },
  };
}

export async function labelContext(scene: Scene, opening: Opening, label: ContextLabel) {
  const { store, rules, session } = scene;
  const { text, callId } = label;
  const { reads, given } = planContext(label, rules);
  const read = (await withLabels(store, rules, reads)).flatMap(({ restrictions }) => restrictions);
  const added = [...read, ...given];
  const more = [...(text === undefined ? [] : [seen(seenId.text(text))]), ...answered(callId)];
  if (added.length === 0) return session.addRecords(more);
  const state = await load(scene, opening);
  await takeIn(scene, state, { tool: "(context)", added, more });
}
