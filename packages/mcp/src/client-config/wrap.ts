import { ChainCapsError } from "@chaincaps/core";
import type { ConfigDocument } from "./config-document.ts";
import { openConfig } from "./config-file.ts";
import { type Entry, entriesOf, policyName, type Wrapping, wrappingOf } from "./entries.ts";
import { canUnwrap, obstacleTo, unwrapEntry, wrapEntry } from "./rewrite.ts";

export interface RewriteOptions {
  /** Only these servers. By default, all. */
  readonly servers?: readonly string[] | undefined;
  /** Work out the change, and write nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface WrapOptions extends RewriteOptions {
  /** What starts `chaincaps`: a program and its first arguments. */
  readonly launcher: readonly string[];
  /** An absolute path, as hosts start servers in a directory of their own choosing. */
  readonly policy: string;
  /** Further flags for each proxy. */
  readonly flags?: readonly string[] | undefined;
}

export interface ServerChange {
  readonly name: string;
  readonly outcome: "wrapped" | "updated" | "unwrapped" | "unchanged" | "skipped";
  /** Why it was skipped, or what to look out for. */
  readonly note?: string | undefined;
}

export interface Rewrite {
  readonly servers: readonly ServerChange[];
  readonly before: string;
  readonly after: string;
  /** The copy of the old file, if a new one was written. */
  readonly backup?: string | undefined;
}

/**
 * Puts `chaincaps proxy` in front of the servers in a host's config. Comments, order and
 * placeholders stay. A server that is already wrapped only has its policy brought up to date.
 *
 * @example
 * wrapClientConfig(".mcp.json", { launcher: ["chaincaps"], policy: "/srv/chaincaps.yaml" });
 */
export function wrapClientConfig(path: string, options: WrapOptions): Rewrite {
  const { launcher, policy, flags = [] } = options;
  return rewrite(path, options, (document, entry) => {
    const wrapping = wrappingOf(entry);
    if (wrapping) {
      const [index] = wrapping.indexesOf("--policy");
      const isStale = index !== undefined && wrapping.args[index] !== policy;
      if (isStale) document.replace([...entry.path, "args"], JSON.stringify(policy), index);
      const difference = differenceFrom(wrapping, flags);
      if (difference) {
        const updated = isStale ? "only its policy was updated; " : "";
        return { outcome: "skipped", note: `${updated}${difference}; unwrap it first` };
      }
      return isStale
        ? { outcome: "updated", note: "its policy was another" }
        : { outcome: "unchanged", note: "already wrapped" };
    }
    const obstacle = obstacleTo(entry);
    if (obstacle) return { outcome: "skipped", note: obstacle };
    wrapEntry(document, entry, [
      ...launcher,
      "proxy",
      "--policy",
      policy,
      "--name",
      policyName(entry),
      ...flags,
    ]);
    const renamed =
      policyName(entry) !== entry.name && `the policy knows it as ${policyName(entry)}`;
    const note = [renamed, caution(entry)].filter(Boolean).join("; ");
    return { outcome: "wrapped", note: note || undefined };
  });
}

/**
 * Takes the proxy out again.
 *
 * @example
 * unwrapClientConfig(".mcp.json", { dryRun: true }).after;
 */
export function unwrapClientConfig(path: string, options: RewriteOptions = {}): Rewrite {
  return rewrite(path, options, (document, entry) => {
    const wrapping = wrappingOf(entry);
    if (!wrapping) return { outcome: "unchanged", note: "not wrapped" };
    if (!canUnwrap(entry, wrapping))
      return { outcome: "skipped", note: "its headers were set by hand" };
    unwrapEntry(document, entry, wrapping);
    return { outcome: "unwrapped" };
  });
}

/** How a proxy that is there already falls short of the one asked for. It names no flag's value. */
function differenceFrom({ flags: present }: Wrapping, wanted: readonly string[]) {
  if (present.includes("--shadow") && !wanted.includes("--shadow")) {
    return "it is wrapped with --shadow, which blocks nothing";
  }
  const lacking = wanted.find((flag, index) => {
    if (!flag.startsWith("--")) return false;
    const [at, value = "--"] = [present.indexOf(flag), wanted[index + 1]];
    return at < 0 || (!value.startsWith("--") && present[at + 1] !== value);
  });
  return lacking && `it is wrapped without this ${lacking}`;
}

function caution({ fields }: Entry): string | undefined {
  if (fields.sandboxEnabled === true)
    return "its sandbox must let the proxy write its state directory";
  const credentials = ["headers", "http_headers", "env_http_headers", "bearer_token_env_var"];
  const mayNeedSignIn = fields.command === undefined && !credentials.some((key) => key in fields);
  return mayNeedSignIn
    ? "if it signs in through a browser, it now needs a token in a header"
    : undefined;
}

function rewrite(
  path: string,
  { servers: chosen = [], dryRun }: RewriteOptions,
  change: (document: ConfigDocument, entry: Entry) => Omit<ServerChange, "name">,
): Rewrite {
  const { document, original, save } = openConfig(path);
  const entries = entriesOf(document);
  const unknown = chosen.find((name) => !entries.some((entry) => entry.name === name));
  if (unknown !== undefined) {
    const names = entries.map(({ name }) => name).join(", ");
    throw new ChainCapsError(
      "invalid-input",
      `${path} has no server "${unknown}". It has: ${names}.`,
    );
  }
  const servers = entries
    .filter(({ name }) => !chosen.length || chosen.includes(name))
    .map((entry) => ({ name: entry.name, ...change(document, entry) }));
  const backup = dryRun || document.text === original ? undefined : save();
  return { servers, before: original, after: document.text, backup };
}
