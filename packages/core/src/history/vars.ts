// The variables that a conversation's runs were given, for whoever later asks about it without them.
import { decode, encode, spaceOf } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { stableJson } from "../text/digest.ts";

type Vars = Readonly<Record<string, unknown>>;

const KEY = "vars";

export async function recallVars(store: Store, conversation: string): Promise<Vars | undefined> {
  const text = await store.get(spaceOf(conversation), KEY);
  return text === undefined ? undefined : decode<{ vars: Vars }>(text).vars;
}

/**
 * Says whether it stored anything. A variable that has had two values is kept as null, which counts
 * as unset: we do not guess.
 */
export async function rememberVars(
  store: Store,
  conversation: string,
  vars: Vars,
): Promise<boolean> {
  const from = await store.get(spaceOf(conversation), KEY);
  const merged = { ...(from && decode<{ vars: Vars }>(from).vars) };
  for (const [name, value] of Object.entries(vars)) {
    const agrees = !(name in merged) || stableJson(merged[name]) === stableJson(value);
    merged[name] = agrees ? value : null;
  }
  const to = encode({ vars: merged });
  if (to === from) return false;
  const isStored = await store.swap(spaceOf(conversation), KEY, { from, to });
  return isStored || rememberVars(store, conversation, vars);
}
