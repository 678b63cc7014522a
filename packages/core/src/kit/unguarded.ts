// What the guard cannot cover: tools that will never run, and paths that go round it.
import type { Call } from "../api/call.ts";
import { ChainCapsError } from "../errors.ts";
import type { Fit } from "../schemas/fit.ts";
import type { Guard } from "../shell/guard.ts";
import { memo } from "../text/values.ts";
import { visible } from "../text/visible.ts";
import type { RunOptions } from "./options.ts";

/** A tool that a model is offered. */
export interface ToolInfo {
  /** As the application knows it. */
  readonly name: string;
  /** How the policy knows it, if not by that name alone. */
  readonly known?: Omit<Call, "args"> | undefined;
  /** Of its arguments: JSON Schema, or what a library such as Zod makes. */
  readonly schema?: unknown;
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

function isKnown(guard: Guard, { tool, alias = tool, server, manifest }: Omit<Call, "args">) {
  return (
    manifest !== undefined || guard.hasManifest(tool, server) || guard.hasManifest(alias, server)
  );
}

/** Tools are listed for each request, and printing a schema costs more than the rest of one. */
const fits = new WeakMap<object, WeakMap<Guard, Map<string, Fit>>>();

function fitOf(guard: Guard, tool: ToolInfo): Fit {
  const { schema, name } = tool;
  if (Object(schema) !== schema) return { warnings: [] };
  const byGuard = memo(fits, schema as object, () => new WeakMap());
  const byName = memo(byGuard, guard, () => new Map<string, Fit>());
  return memo(byName, JSON.stringify([name, tool.known]), () =>
    guard.reviewSchema(knownAs(tool), schema),
  );
}

/** Checks manifests against schemas, and reports the tools that will never run, each once for as long as `owner` lives. */
export function reportUnguarded(
  options: Pick<RunOptions<never>, "guard" | "providerTools" | "onUnguarded" | "onWarning">,
  tools: readonly ToolInfo[],
  owner: object = options,
): void {
  const { guard, providerTools, onUnguarded = warn } = options;
  const { onWarning = (message) => console.warn(`ChainCaps: ${message}`) } = options;
  const old = reported.get(owner) ?? new Set();
  reported.set(owner, old);
  const isNews = (what: string) => !old.has(what) && old.size < MOST_REMEMBERED && old.add(what);
  const barred: string[] = [];
  for (const tool of tools) {
    const { problem, warnings } = fitOf(guard, tool);
    const notes = problem ? [`${problem} It is denied.`] : warnings;
    for (const note of notes.map((one) => `The tool ${tool.name}: ${one}`).filter(isNews))
      onWarning(visible(note));
    const neverRuns = (tool.atProvider && !providerTools) || !isKnown(guard, knownAs(tool));
    if (neverRuns && isNews(tool.name)) barred.push(tool.name);
  }
  if (barred.length > 0) onUnguarded(barred);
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
