import { resolve } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import { objectAt } from "../wire/packet.ts";
import type { ConfigDocument } from "./config-document.ts";
import { openConfig } from "./config-file.ts";
import { entriesOf, type Entry, layoutOf, policyName, requireServers } from "./entries.ts";
import { obstacleTo } from "./obstacles.ts";
import {
  canUnwrap,
  networkFor,
  replaceLauncher,
  replaceWords,
  unwrapEntry,
  wrapEntry,
} from "./rewrite.ts";
import { signInNote } from "./sign-in.ts";
import { missingPartOf, type Wrapping, wrappingOf } from "./wrapping.ts";

export interface RewriteOptions {
  /** Only these servers. By default, all. */
  readonly servers?: readonly string[] | undefined;
  /** In a file that serves several projects, only the servers of this folder. */
  readonly project?: string | undefined;
  /** Work out the change, and write nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface WrapOptions extends RewriteOptions {
  /** What starts `chaincaps`: a program and its first arguments. */
  readonly launcher: readonly string[];
  /** Also put it in place of another launcher that is still there. */
  readonly replaceLauncher?: boolean | undefined;
  /** The state directory. Without it, each proxy goes by its own environment. */
  readonly home?: string | undefined;
  /** What `~` means in the policy, for an entry that may set its own `HOME`. */
  readonly userHome?: string | undefined;
  /** For a host that filters its servers' environment: remote entries get the proxy variables of this one. */
  readonly network?: Readonly<Record<string, string | undefined>> | undefined;
  /** An absolute path, as hosts start servers in a directory of their own choosing. */
  readonly policy: string;
  /** Further flags for each proxy. */
  readonly flags?: readonly string[] | undefined;
}

export interface ServerChange {
  readonly name: string;
  /** The folder that it is for, in a file that serves several projects. */
  readonly project?: string | undefined;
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
 * placeholders stay. A server that is already wrapped gets this policy, this launcher if its own is
 * gone, and these directories if it names none.
 *
 * @example
 * wrapClientConfig(".mcp.json", { launcher: ["chaincaps"], policy: "/srv/chaincaps.yaml" });
 */
export function wrapClientConfig(path: string, options: WrapOptions): Rewrite {
  const { launcher, policy, flags = [] } = options;
  return rewrite(path, options, (document, entry) => {
    const places = placesFor(entry, options);
    const wrapping = wrappingOf(entry);
    const obstacle = obstacleTo(entry, wrapping);
    if (obstacle)
      return { outcome: "skipped", note: obstacle.reason + (wrapping ? "; unwrap it first" : "") };
    if (wrapping) {
      const repairs = repair(document, entry, wrapping, options);
      const named = places.filter(([flag]) => hasFlag(wrapping, flag));
      const difference = differenceFrom(wrapping, [...named.flat(), ...flags]);
      if (difference)
        return { outcome: "skipped", note: [...repairs, difference, "unwrap it first"].join("; ") };
      return repairs.length > 0
        ? { outcome: "updated", note: repairs.join("; ") }
        : { outcome: "unchanged", note: "already wrapped" };
    }
    const name = policyName(entry);
    const proxy = ["proxy", "--policy", policy, "--name", name, ...places.flat(), ...flags];
    const network = networkFor(document, entry, options.network ?? {});
    // A config is often shared, or committed.
    const secret = Object.keys(network).filter(
      (variable) => /_proxy$/i.test(variable) && network[variable]?.includes("@"),
    );
    const copied = Object.entries(network).filter(([variable]) => !secret.includes(variable));
    wrapEntry(document, entry, [...launcher, ...proxy], Object.fromEntries(copied));
    const note = [
      name !== entry.name && `the policy knows it as ${name}`,
      copied.length > 0 && `its env has a copy of your ${copied.map(([one]) => one).join(", ")}`,
      secret.length > 0 && `add ${secret.join(", ")} to its env yourself, as that holds a password`,
      caution(entry),
      signInNote(entry),
    ]
      .filter(Boolean)
      .join("; ");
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

const hasFlag = ({ flags }: Wrapping, name: string) =>
  flags.some((flag) => flag.split("=")[0] === name);

/** The flags that keep a proxy from going by its entry's environment, each with its value. */
function placesFor(entry: Entry, { home, userHome }: WrapOptions): (readonly [string, string])[] {
  const env = objectAt(entry.fields, ...layoutOf(entry).env);
  const maySetHome = "HOME" in env || "USERPROFILE" in env || "envFile" in entry.fields;
  const places = Object.entries({
    "--home": home,
    "--user-home": maySetHome ? userHome : undefined,
  });
  return places.flatMap(([flag, path]) => (path === undefined ? [] : [[flag, path] as const]));
}

/** Brings a proxy's command line up to date, and says what was wrong with it. */
function repair(document: ConfigDocument, entry: Entry, wrapping: Wrapping, wanted: WrapOptions) {
  const { launcher, policy } = wanted;
  const repairs: string[] = [];
  // The edits that shift items come last, and from right to left, so that the indexes hold.
  const [policyAt] = wrapping.indexesOf("--policy");
  if (policyAt !== undefined && wrapping.args[policyAt] !== policy) {
    replaceWords(document, entry, [policyAt, 1], [policy]);
    repairs.push("its policy was another");
  }
  const lacking = placesFor(entry, wanted).filter(([flag]) => !hasFlag(wrapping, flag));
  if (lacking.length > 0) {
    const before = wrapping.indexesOf("--url")[0] ?? wrapping.command;
    replaceWords(document, entry, [before - 1, 0], lacking.flat());
    repairs.push(
      lacking.some(([flag]) => flag === "--home")
        ? "it named no state directory, so start a new chat in case it used another"
        : 'it did not say what "~" means',
    );
  }
  const isGone = missingPartOf(wrapping) !== undefined;
  const isOther = launcher.join("\0") !== wrapping.launcher.join("\0");
  if (isOther && (isGone || wanted.replaceLauncher)) {
    replaceLauncher(document, entry, wrapping, launcher);
    repairs.push(`its launcher was ${isGone ? "gone" : "another"}`);
  }
  return repairs;
}

/** How a proxy that is there already falls short of the one asked for. It names no flag's value. */
function differenceFrom({ flags: present }: Wrapping, wanted: readonly string[]) {
  if (present.includes("--shadow") && !wanted.includes("--shadow")) {
    return "it is wrapped with --shadow, which denies nothing";
  }
  const lacking = wanted.find((flag, index) => {
    if (!flag.startsWith("--")) return false;
    const [at, value = "--"] = [present.indexOf(flag), wanted[index + 1]];
    return at < 0 || (!value.startsWith("--") && present[at + 1] !== value);
  });
  return lacking && `it is wrapped without this ${lacking}`;
}

function caution({ fields }: Entry): string | undefined {
  if (fields.remote === true) return "on a remote machine, the proxy must be at the same path";
  if (fields.sandboxEnabled === true)
    return "its sandbox must let the proxy write its state directory";
  return undefined;
}

function rewrite(
  path: string,
  { servers: chosen = [], project, dryRun }: RewriteOptions,
  change: (document: ConfigDocument, entry: Entry) => Omit<ServerChange, "name">,
): Rewrite {
  const { document, original, save } = openConfig(path);
  requireServers(document);
  const entries = entriesOf(document).filter(
    (entry) =>
      project === undefined || (entry.project && resolve(entry.project) === resolve(project)),
  );
  if (project !== undefined && entries.length === 0)
    throw new ChainCapsError("invalid-input", `${path} has no servers for the project ${project}.`);
  const isNamed = (entry: Entry, name: string) => [entry.name, policyName(entry)].includes(name);
  const unknown = chosen.find((name) => !entries.some((entry) => isNamed(entry, name)));
  if (unknown !== undefined) {
    const names = entries.map(({ name }) => name).join(", ");
    throw new ChainCapsError(
      "invalid-input",
      `${path} has no server "${unknown}". It has: ${names}.`,
    );
  }
  const { results: servers, text: after } = document.editEach(
    entries.filter((entry) => !chosen.length || chosen.some((name) => isNamed(entry, name))),
    (own, entry) => ({ name: entry.name, project: entry.project, ...change(own, entry) }),
  );
  const backup = dryRun || after === original ? undefined : save(after);
  return { servers, before: original, after, backup };
}
