// Whether the sandbox that the launcher is already in is at least as tight as its plan.
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { homedir, networkInterfaces } from "node:os";
import { join } from "node:path";
import { leftOut } from "../search.ts";
import type { Plan } from "./ticket.ts";

/** A host covers what it hides with an empty folder or a device. */
function isOpen(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    const found = statSync(path);
    const isEmptyCover =
      mode === constants.R_OK && found.isDirectory() && !readdirSync(path).length;
    return !found.isCharacterDevice() && !isEmptyCover;
  } catch {
    return false;
  }
}

export function isOffline({ isHostProxyShut }: Plan): boolean {
  try {
    const all = Object.values(networkInterfaces()).flat();
    return all.every((one) => one?.internal) && (!process.env.HTTPS_PROXY || isHostProxyShut);
  } catch {
    // No socket can be made at all.
    return true;
  }
}

export function gapsUnderHost(plan: Plan): string[] {
  const { hidden, readOnly, writable, project, state } = plan;
  const closed = [...readOnly, ...(writable.includes(project) ? [] : [project])];
  const secret = [...hidden, join(state, "state.db"), join(homedir(), ".ssh")];
  const shown = secret.filter((path) => isOpen(path, constants.R_OK));
  const changeable = closed.filter((path) => isOpen(path, constants.W_OK));
  return [
    shown.length > 0 && `It shows ${leftOut(shown)}.`,
    changeable.length > 0 && `It can write ${leftOut(changeable)}.`,
    !isOffline(plan) && "It has a network.",
  ].filter((gap) => gap !== false);
}
