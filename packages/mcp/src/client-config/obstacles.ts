import { existsSync } from "node:fs";
import { at } from "../wire/packet.ts";
import { type Entry, isLegacySse, layoutOf, programOf, urlKeysOf } from "./entries.ts";
import { oauthKeys } from "./sign-in.ts";
import type { Wrapping } from "./wrapping.ts";

/** Why an entry cannot run behind the proxy as it is, and what to do about it. */
export interface Obstacle {
  readonly reason: string;
  readonly remedy: string;
}

/** With these, the host gets credentials for a remote server in a way that the proxy does not have. */
const credentialKeys = ["bearer_token", "authProviderType", "headersHelper", "http_headers_helper"];

/** What keeps us from telling which server an entry stands for. */
export function flawIn(entry: Entry): Obstacle | undefined {
  const keys = [...(programOf(entry) === undefined ? [] : ["command"]), ...urlKeysOf(entry)];
  // Hosts differ on which comes first, so one might go past the proxy.
  if (keys.length > 1)
    return { reason: `it has both "${keys[0]}" and "${keys[1]}"`, remedy: "Remove one of them" };
  if (keys.length === 0) {
    const remedy = "Give it the server's command or URL, in place of an extension or a shorthand";
    return { reason: "it has neither a command nor a url", remedy };
  }
  const args = at(entry.fields, ...layoutOf(entry).args);
  if (keys[0] === "command" && args !== undefined && !Array.isArray(args))
    return { reason: "its args are not a list", remedy: "Make them a list" };
  return undefined;
}

export function obstacleTo(entry: Entry, wrapping: Wrapping | undefined): Obstacle | undefined {
  const flaw = flawIn(entry);
  if (flaw) return flaw;
  const firstOf = (keys: readonly string[]) => keys.find((key) => entry.fields[key] !== undefined);
  // As a word, `auth` names a way to sign in. As an object, it describes an OAuth client.
  const signIn =
    typeof entry.fields.auth === "string" && entry.fields.auth !== "oauth"
      ? "auth"
      : firstOf(credentialKeys);
  if (wrapping) {
    const stray = signIn ?? firstOf(oauthKeys);
    if (!stray || wrapping.valuesOf("--url").length === 0) return undefined;
    return { reason: `the host cannot use its "${stray}" with a command`, remedy: "Unwrap it" };
  }
  const program = programOf(entry);
  if (program !== undefined) {
    if (!/^[\w.-]+\s/.test(program) || existsSync(program)) return undefined;
    const reason = "its command holds arguments; move them to args";
    return { reason, remedy: "Give each argument as an item of its own" };
  }
  if (isLegacySse(entry) || entry.fields.type === "ws") {
    const remedy = "Use the server's Streamable HTTP address, which often ends in /mcp";
    return { reason: "it uses neither stdio nor Streamable HTTP", remedy };
  }
  const key = signIn ?? firstOf(["command", "args", "env", "environment", "env_vars"]);
  if (key === undefined) return undefined;
  const remedy = signIn
    ? "Replace that key with `chaincaps login URL`, or with a token in a header"
    : "Remove that key";
  return { reason: `the proxy cannot take over its "${key}"`, remedy };
}
