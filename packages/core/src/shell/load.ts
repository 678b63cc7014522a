import { sourcesOf } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { rememberVars } from "../history/vars.ts";
import { judgeContext } from "../kernel/context.ts";
import type { Fact } from "../kernel/facts.ts";
import { handOver } from "../kernel/inherit.ts";
import { letIn } from "../kernel/narrow.ts";
import type { State } from "../kernel/state.ts";
import { announce, decisionOf } from "../records/record.ts";
import type { Opening, Scene } from "./scene.ts";

/** Narrows the budget by what is no tool's result, and stores `more` with it. `tool` names its record. */
export async function takeIn(
  { session, shadow, listeners, heading }: Scene,
  state: State,
  { tool, added, more }: { tool: string; added: readonly Restriction[]; more: readonly Fact[] },
): Promise<void> {
  const { barredBy, isNews, facts } = judgeContext(state, added);
  if (barredBy && !shadow) {
    const origin = barredBy.marks.unseen ? "a restricted origin" : barredBy.origin.text;
    throw new ChainCapsError(
      "not-displayable",
      `Data from ${origin} may not be shown to the model.`,
    );
  }
  await session.add([...(barredBy ? letIn(state, added) : facts), ...more]);
  if (!isNews) return;
  const decision = decisionOf(
    heading,
    { tool },
    {
      phase: "context",
      verdict: "allow",
      executed: true,
      outcome: "shown",
      origins: sourcesOf(added),
      lineage: state.context.lineage,
    },
  );
  await announce(listeners, decision);
}

/** The states whose variables are stored. A reset makes a new state. */
const withVars = new WeakSet<State>();

async function keepVars(scene: Scene, state: State, vars = {}): Promise<void> {
  const { store, session, rules, activity } = scene;
  const used = Object.entries(vars).filter(([name]) => rules.policy.variables.has(name));
  if (used.length === 0) return;
  // Or a conversation that has nothing else would be neither removed nor encrypted anew.
  if (await rememberVars(store, session.id, Object.fromEntries(used)))
    await activity.during(session.id, Promise.resolve());
  withVars.add(state);
}

/** A conversation's state, for a step that counts as a use of it. */
export function load(scene: Scene, opening: Opening): Promise<State> {
  return scene.activity.during(scene.session.id, look(scene, opening));
}

/** A conversation's state. Work that an ended call left behind first takes on that call's budget. */
export async function look(scene: Scene, { leftBy, options }: Opening): Promise<State> {
  const state = await scene.session.load();
  if (scene.rules.policy.variables.size > 0 && !withVars.has(state))
    await keepVars(scene, state, options.vars);
  const added = leftBy ? handOver(leftBy.state, leftBy.fed(), state) : [];
  if (added.length === 0) return state;
  await takeIn(scene, state, { tool: "(inherited)", added, more: [] });
  return scene.session.load();
}

/** Whether a message in the user's role may have been written by a model. */
export function isInTool({ nested, leftBy }: Opening, { parent }: State): boolean {
  return nested || parent !== undefined || leftBy !== undefined;
}
