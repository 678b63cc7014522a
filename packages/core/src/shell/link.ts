import { announce } from "../records/record.ts";
import { handleIds } from "../sealed/handles.ts";
import { check } from "./admit.ts";
import type { Opening, Scene } from "./scene.ts";

const tool = "(reply)";
const LINK = { writes: ["url:{url}"] };
const ANY_LINK = { writes: ["url:*"] };

/** Judges a link in a reply as a write to its URL. */
export async function checkLink(
  scene: Scene,
  opening: Opening,
  url: string,
  handles: readonly string[],
): Promise<boolean> {
  const ids = handleIds([...handles, url]);
  let decision = await check(scene, opening, { tool, args: { url }, manifest: LINK }, ids);
  // Nobody can say where it leads, so it needs the right to lead anywhere.
  if (decision.code === "ambiguous-argument" || decision.code === "missing-argument")
    decision = await check(scene, opening, { tool, args: {}, manifest: ANY_LINK }, ids);
  const executed = scene.shadow || decision.verdict === "allow";
  return announce(scene.listeners, { ...decision, executed }).then(
    () => executed,
    () => scene.shadow,
  );
}
