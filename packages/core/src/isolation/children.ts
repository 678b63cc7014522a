import type { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { childFacts } from "../kernel/inherit.ts";
import type { State } from "../kernel/state.ts";
import { randomHex } from "../random.ts";
import type { Session } from "../store/session.ts";
import { shortDigest } from "../text/digest.ts";

/** The same name gives the same child, so that a paused sub-agent resumes with its own budget. */
export function childId(parent: string, name: string | undefined): string {
  return `${parent}/${name === undefined ? randomHex(8) : shortDigest(name).slice(0, 16)}`;
}

/** The parent hears of the child first, so that a reset always finds it. */
export async function openChild(
  parent: Session,
  state: State,
  child: Session,
  budget: readonly Restriction[],
): Promise<void> {
  await parent.add([{ is: "child", conversation: child.id }]);
  await child.add(childFacts(state, parent.id, budget));
}

export async function budgetOfChild(child: Session): Promise<Context> {
  const { parent, context } = await child.load();
  if (parent !== undefined) return context;
  throw new ChainCapsError("guard-error", "The budget of the work inside this tool is lost.");
}
