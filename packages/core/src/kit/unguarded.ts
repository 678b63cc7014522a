// What the guard cannot cover: tools that will never run, and paths that go round it.
import type { Call } from "../api/call.ts";
import { ChainCapsError } from "../errors.ts";
import type { Guard } from "../shell/guard.ts";
import { visible } from "../text/visible.ts";
import type { RunOptions } from "./options.ts";

/** A tool that a model is offered. */
export interface ToolInfo {
  /** As the application knows it. */
  readonly name: string;
  /** How the policy knows it, if not by that name alone. */
  readonly known?: Omit<Call, "args"> | undefined;
  /** The model's provider runs it, so no single call of it can be stopped. */
  readonly atProvider?: boolean | undefined;
  /** The names under which the provider reports its results, if not that one. */
  readonly reportedAs?: readonly string[] | undefined;
}

export function knownAs({ name, known = { tool: name } }: ToolInfo): Omit<Call, "args"> {
  return known;
}

/** A server can list new tools without end. */
const MOST_REMEMBERED = 10_000;
const reported = new WeakMap<object, Set<string>>();

function warn(names: string[]): void {
  console.warn(
    `ChainCaps will not run these tools: ${visible(names.join(", "))}. Give each a manifest in the ` +
      "policy. One that runs at the provider also needs the option providerTools.",
  );
}

/** Reports the tools that will never run, each once for as long as `owner` lives. */
export function reportUnguarded(
  options: Pick<RunOptions<never>, "guard" | "providerTools" | "onUnguarded">,
  tools: readonly ToolInfo[],
  owner: object = options,
): void {
  const { guard, providerTools, onUnguarded = warn } = options;
  const isKnown = ({ tool, alias = tool, server, manifest }: Omit<Call, "args">) =>
    manifest !== undefined || guard.hasManifest(tool, server) || guard.hasManifest(alias, server);
  const neverRuns = (tool: ToolInfo) =>
    (tool.atProvider && !providerTools) || !isKnown(knownAs(tool));
  const old = reported.get(owner) ?? new Set();
  const news = new Set(
    tools.flatMap((one) => (!old.has(one.name) && neverRuns(one) ? one.name : [])),
  );
  if (news.size === 0) return;
  reported.set(owner, new Set([...old, ...news].slice(-MOST_REMEMBERED)));
  onUnguarded([...news]);
}

/** What to put in the place of a message, or nothing in shadow mode, which changes no message. */
export function unlessShadow<T>(guard: Guard, change: T): T | undefined {
  return guard.mode === "shadow" ? undefined : change;
}

/** Stops a path on which tools would run unchecked. Shadow mode stops nothing. */
export function refuseUnguarded(guard: Guard, message: string): void {
  const refusal = unlessShadow(guard, new ChainCapsError("unsupported", message));
  if (refusal) throw refusal;
}
