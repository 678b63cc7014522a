import type { Guard } from "@chaincaps/core";
import type { ToolSet } from "ai";
import type { AdapterOptions } from "./options.ts";
import { isBuiltInSearch, kindOf } from "./tool-kind.ts";

// Calls are guarded per request, but the list is news only once.
const reported = new WeakMap<Guard, Set<string>>();

/** Reports the tools that will never run: those with no manifest, and provider tools not let in. */
export function reportUnguarded(
  tools: ToolSet | undefined,
  {
    guard,
    providerTools,
    onUnguarded = warn,
  }: Omit<AdapterOptions, "conversation" | "vars" | "approver">,
): void {
  const known = reported.get(guard) ?? new Set();
  reported.set(guard, known);
  const names = Object.entries(tools ?? {})
    .filter(([name, tool]) => {
      if (known.has(name) || isBuiltInSearch(tool)) return false;
      return (kindOf(tool) === "provider" && !providerTools) || guard.unguarded([name]).length > 0;
    })
    .map(([name]) => name);
  for (const name of names) known.add(name);
  if (names.length > 0) onUnguarded(names);
}

function warn(names: string[]): void {
  console.warn(
    `ChainCaps does not allow these tools: ${names.join(", ")}. Give each a manifest under "tools" ` +
      "in the policy. One that runs at the provider also needs the option providerTools.",
  );
}
