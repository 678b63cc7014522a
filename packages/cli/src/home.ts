import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { UsageError } from "./command.ts";

/** MCP hosts pass arguments and variables through no shell, so `~` arrives as it was typed. */
export function absolutePath(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, () => homedir()));
}

/** Makes `~` stand for this folder in this process. Gives the one that it stood for, if that is another. */
export function adoptUserHome(folder: string): string | undefined {
  const before = homedir();
  process.env[process.platform === "win32" ? "USERPROFILE" : "HOME"] = absolutePath(folder);
  return before === homedir() ? undefined : before;
}

/** The state directory: `CHAINCAPS_HOME`, or the platform's place for a user's state. */
export function homePath(env = process.env, user = homedir()): string {
  const { CHAINCAPS_HOME, XDG_STATE_HOME, LOCALAPPDATA } = env;
  if (CHAINCAPS_HOME) return absolutePath(CHAINCAPS_HOME);
  if (process.platform === "win32") {
    return join(LOCALAPPDATA ?? join(user, "AppData", "Local"), "chaincaps");
  }
  if (process.platform === "darwin") {
    return join(user, "Library", "Application Support", "chaincaps");
  }
  if (XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME)) return join(XDG_STATE_HOME, "chaincaps");
  return join(user, ".local", "state", "chaincaps");
}

/** The state directory, made for this user alone if it is missing. */
export function ensureHome(): string {
  const home = homePath();
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code ?? "unknown error";
    throw new UsageError(
      `cannot make the state directory ${home} (${reason}). Set CHAINCAPS_HOME to another.`,
    );
  }
  return home;
}
