// What reaches the model without being a tool's result: the user's words, and other context.
import type { ContextLabel } from "../api/call.ts";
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

export async function labelContext(scene: Scene, opening: Opening, label: ContextLabel) {
  const { rules, session } = scene;
  const { text, callId, recurring } = label;
  const { reads, given } = planContext(label, rules);
  const more = [...(text === undefined ? [] : [seen(seenId.text(text))]), ...answered(callId)];
  if (reads.length + given.length === 0 && !recurring) return session.addRecords(more);
  const state = await load(scene, opening);
  const read = (await withLabels(scene, reads, state)).flatMap(({ restrictions }) => restrictions);
  if (recurring) {
    const keys = recurring.all ? ["*"] : read.map(({ fact }) => fact);
    for (const key of keys) scene.heading.recurring.set(key, recurring.advice);
  }
  const added = [...read, ...given];
  await takeIn(scene, state, { tool: "(context)", added, more });
}
