import { isChainCapsError } from "@chaincaps/core";
import type { HostName } from "@chaincaps/hooks";
import { checkSetup, type Note, planUndo } from "@chaincaps/hooks/setup";
import { homePath } from "../home.ts";
import { ownLauncher } from "../launcher.ts";
import { withOwnPacks } from "../open-policy.ts";

export interface HookState {
  readonly isSetUp: boolean;
  /** What they do with every call in this project, those to MCP servers too: judge it, or only record it. */
  readonly state: "hooks" | "shadow" | "nothing";
  readonly notes: readonly Note[];
}

/** How a host's hooks stand in the project that holds this folder. */
export async function hookState(host: HostName | undefined, folder: string): Promise<HookState> {
  const none = { isSetUp: false, state: "nothing", notes: [] } as const;
  if (!host) return none;
  const options = {
    folder,
    state: homePath(),
    launcher: ownLauncher(),
    hosts: [host],
    policyOptions: withOwnPacks,
  };
  let isSetUp = false;
  try {
    isSetUp = planUndo(options).changes.length > 0;
    if (!isSetUp) return none;
    const notes = await checkSetup(options);
    if (notes.some(({ is }) => is === "problem")) return { ...none, isSetUp, notes };
    return { isSetUp, state: notes.some(({ shadow }) => shadow) ? "shadow" : "hooks", notes };
  } catch (error) {
    if (!isChainCapsError(error)) throw error;
    // Set-up refuses some folders, such as the user's home.
    return isSetUp ? { ...none, isSetUp, notes: [{ is: "problem", text: error.message }] } : none;
  }
}
