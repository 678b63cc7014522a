import { announce } from "../records/record.ts";
import { fieldText, fillHandles, handleIds, type SealedValue, unseal } from "../sealed/handles.ts";
import { check } from "./admit.ts";
import type { Scene } from "./scene.ts";

/** Fills in the handles whose values may reach the user's screen. */
export async function expandForScreen({ runtime, session }: Scene, text: string) {
  const values = new Map<string, SealedValue | undefined>();
  for (const id of new Set(handleIds(text)))
    values.set(id, await unseal(runtime.store, session.id, session.rules, id));
  const handles = new Set<string>();
  const expanded = fillHandles(text, (id, path, handle) => {
    const value = values.get(id);
    if (!value?.restrictions.every(({ budget }) => budget.displayable)) return handle;
    handles.add(handle);
    return fieldText(value, path) ?? "(no such field)";
  });
  return { text: expanded, handles: [...handles] };
}

const LINK = { writes: ["url:{url}"] };
const ANY_LINK = { writes: ["url:*"] };

/** Judges a link in a reply as a write to its URL. */
export async function checkLink(
  scene: Scene,
  url: string,
  handles: readonly string[],
): Promise<boolean> {
  const { runtime } = scene;
  const ids = handleIds([...handles]);
  const tool = "(reply)";
  let decision = await check(scene, { tool, args: { url }, manifest: LINK }, ids);
  if (decision.code === "ambiguous-argument" || decision.code === "missing-argument") {
    // Nobody can say where it leads, so it needs the right to lead anywhere.
    decision = await check(scene, { tool, args: {}, manifest: ANY_LINK }, [
      ...ids,
      ...handleIds(url),
    ]);
  }
  const executed = runtime.shadow || decision.verdict === "allow";
  return announce(runtime, { ...decision, executed }).then(
    () => executed,
    () => runtime.shadow,
  );
}
