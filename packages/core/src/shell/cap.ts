// Counts the calls of a tool that has a cap. Isolated sub-agents count with their parent.
import type { PlannedCall } from "../kernel/planned.ts";
import type { State } from "../kernel/state.ts";
import type { Case, Plan } from "../plan/call.ts";
import { randomHex } from "../random.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";
import type { Scene } from "./scene.ts";

async function outermost(scene: Scene, state: State): Promise<{ scene: Scene; state: State }> {
  // A fork of a child names that child's parent, and is a conversation of its own.
  if (state.parent === undefined || !scene.session.id.startsWith(`${state.parent}/`))
    return { scene, state };
  const parent = scene.sceneOf(state.parent);
  return outermost(parent, await parent.session.load());
}

export async function capOf(
  scene: Scene,
  own: State,
  { resolved }: Plan,
): Promise<PlannedCall["cap"]> {
  const limit = resolved?.manifest.cap;
  if (resolved === undefined || limit === undefined) return undefined;
  // Nobody can count the calls that a provider makes.
  if (resolved.args === ANY_ARGUMENTS) return { limit, made: limit };
  const { state } = await outermost(scene, own);
  return { limit, made: state.calls.get(resolved.manifest.location.key)?.size ?? 0 };
}

/** Counts a call, and says whether that went as judged: others may have taken the last places since. */
export async function count(
  own: Scene,
  { plan: { cap, resolved }, state }: Case,
): Promise<boolean> {
  if (cap === undefined || resolved === undefined || cap.made >= cap.limit) return true;
  const { session } = (await outermost(own, state)).scene;
  const [tool, id] = [resolved.manifest.location.key, randomHex(8)];
  await session.add([{ is: "called", tool, id }]);
  const calls = (await session.load()).calls.get(tool) ?? [];
  return [...calls].slice(0, cap.limit).includes(id);
}
