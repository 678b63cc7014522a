// Whether the sandbox that the launcher is already in is at least as tight as its plan.
import { accessSync, constants } from "node:fs";
import { homedir, networkInterfaces } from "node:os";
import { join } from "node:path";
import type { Plan } from "./ticket.ts";

function can(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export function isOffline(): boolean {
  try {
    const all = Object.values(networkInterfaces()).flat();
    return all.every((one) => one?.internal) && !process.env.HTTPS_PROXY;
  } catch {
    // No socket can be made at all.
    return true;
  }
}

export function gapsUnderHost({ hidden, readOnly, writable, project, state }: Plan): string[] {
  const closed = [...readOnly, ...(writable.includes(project) ? [] : [project])];
  const secret = [...hidden, join(state, "state.db"), join(homedir(), ".ssh")];
  return [
    ...secret.filter((path) => can(path, constants.R_OK)).map((path) => `It shows ${path}.`),
    ...closed.filter((path) => can(path, constants.W_OK)).map((path) => `It can write ${path}.`),
    ...(isOffline() ? [] : ["It has a network."]),
  ];
}
