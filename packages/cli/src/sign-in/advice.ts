import type { Refusal } from "@chaincaps/mcp/proxy";
import { homePath } from "../home.ts";
import { warn } from "../output.ts";

/** What a person can do about a refusal. The model may read it, so it repeats nothing that the server said. */
export function signInAdvice(url: URL, { status, challenge }: Refusal): string | undefined {
  // Any part of a URL may be a key, unless the server wants OAuth and it is a plain path.
  const isPlain = challenge.includes("resource_metadata=") && /^[\w:/.-]+$/.test(url.href);
  // A terminal may have another state directory than the host gave the proxy.
  const command = `\`chaincaps login ${isPlain ? url.href : "URL"} --home ${quoted(homePath())}\``;
  const run = `the user can run ${command} in a terminal${isPlain ? "" : ", with the server's URL,"} and then reconnect`;
  if (status === 401) {
    return (
      `It needs credentials. If it signs in with OAuth, ${run}. ` +
      "If it takes a token or key, give that with the proxy's --bearer-env or --header-env."
    );
  }
  if (!challenge.includes("insufficient_scope")) return undefined;
  const scope = /\bscope="([\w:./ -]{1,200})"/.exec(challenge)?.[1];
  if (scope) warn(`the server wants the scope "${scope}".`);
  return `The sign-in does not cover this request. With --scope and the scope in the proxy's log, ${run}.`;
}

export function headerAdvice({ status }: Refusal): string | undefined {
  if (status !== 401) return undefined;
  return "It does not take the credentials given with --bearer-env or a header. Replace that token, or leave it out and sign in with `chaincaps login`.";
}

function quoted(path: string): string {
  if (/^[\w/.-]+$/.test(path)) return path;
  return process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", `'\\''`)}'`;
}
