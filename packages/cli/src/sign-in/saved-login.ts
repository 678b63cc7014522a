import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { homePath } from "../home.ts";

/** A sign-in, with all that its renewal needs: a server is never asked again where to send the refresh token. */
export interface Login {
  readonly authorizationServer: string;
  readonly metadata?: AuthorizationServerMetadata | undefined;
  readonly resource?: string | undefined;
  readonly client: OAuthClientInformationMixed;
  readonly tokens: OAuthTokens;
  /** When the tokens were issued. */
  readonly issued: number;
}

/** No work under the lock takes this long, so an older lock is that of a process that died. */
export const LOCK_MS = 30_000;

/** The sign-in to one server: a file in the state directory, which only its owner can read. */
export class SavedLogin {
  readonly #path: string;

  constructor({ origin, pathname, search }: URL) {
    const server = origin + pathname.replace(/\/$/, "") + search;
    const name = createHash("sha256").update(server).digest("hex");
    this.#path = join(homePath(), "logins", `${name}.json`);
  }

  /** A damaged file counts as none, since signing in again replaces it. */
  read(): Login | undefined {
    try {
      const saved = JSON.parse(readFileSync(this.#path, "utf8")) as Login & { v: unknown };
      return saved.v === 1 && typeof saved.tokens.access_token === "string" ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * Replaces the sign-in, or removes it, and gives the new one. Processes take turns, because a
   * refresh token may be good for one use, and a second may end the whole sign-in.
   */
  async change(next: (now: Login | undefined) => Promise<Login | undefined> | Login | undefined) {
    const [lock, draft] = [`${this.#path}.lock`, `${this.#path}.new`];
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    while (!take(lock)) await sleep(20);
    try {
      const login = await next(this.read());
      if (login) {
        writeFileSync(draft, JSON.stringify({ ...login, v: 1 }), { mode: 0o600, flush: true });
        renameSync(draft, this.#path);
      } else rmSync(this.#path, { force: true });
      return login;
    } finally {
      rmSync(lock, { force: true });
    }
  }
}

function take(lock: string): boolean {
  const taken = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (taken !== undefined && Math.abs(Date.now() - taken) > LOCK_MS) rmSync(lock, { force: true });
  try {
    writeFileSync(lock, "", { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}
