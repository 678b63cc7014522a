import type { Context } from "../budget/context.ts";
import { factsOf, type Restriction } from "../budget/restriction.ts";
import type { Scene } from "../shell/scene.ts";
import { decode, encode, type Fact } from "../store/format.ts";
import { Session } from "../store/session.ts";
import { randomHex, shortDigest } from "../text/digest.ts";

/** The same name gives the same child, so that a paused sub-agent resumes with its own budget. */
export function childId(parent: string, name: string | undefined): string {
  return `${parent}/${name === undefined ? randomHex(8) : shortDigest(name).slice(0, 16)}`;
}

const inherited: readonly Fact["is"][] = ["named", "known", "said", "seen"];

/** Starts a child from a copy of the budget, narrowed by the sealed values that it is given. */
export async function openChild(
  { runtime, session }: Scene,
  id: string,
  restrictions: readonly Restriction[],
) {
  const { facts } = await runtime.store.read(session.id);
  await session.add([], [encode({ is: "child", conversation: id })]);
  await runtime.store.add(id, [
    encode({ is: "parent", conversation: session.id }),
    ...factsOf(restrictions),
    ...facts.filter((fact) => inherited.includes(decode(fact).is)),
  ]);
}

/** What a child has read that its parent has not. `lost` if the child is gone from the store. */
export async function childRestrictions({ runtime, session }: Scene, id: string, parent: Context) {
  const child = await new Session(id, runtime.store, {
    rules: session.rules,
    shadow: runtime.shadow,
  }).sync();
  const shared = new Set(parent.restrictions.map((restriction) => restriction.fact));
  const own = child.context.restrictions.filter((restriction) => !shared.has(restriction.fact));
  return {
    restrictions: own.map((one) => one.with({ marks: { unseen: true } })),
    lost: !child.hasParent,
  };
}
