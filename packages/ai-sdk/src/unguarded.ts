import type { Guard } from "@chaincaps/core";
import { reporterOfUnguarded } from "@chaincaps/core/engine";
import type { ToolSet } from "ai";
import type { AdapterOptions } from "./options.ts";
import { isBuiltInSearch, kindOf } from "./tool-kind.ts";

// Calls are guarded per request, but the list is news only once.
const reported = new WeakMap<Guard, Set<string>>();

/** Reports the tools that will never run: those with no manifest, and provider tools not let in. */
export function reportUnguarded(
  tools: ToolSet | undefined,
  { guard, providerTools, onUnguarded }: Omit<AdapterOptions, "conversation" | "vars" | "approver">,
): void {
  const known = reported.get(guard) ?? new Set();
  reported.set(guard, known);
  const names = Object.entries(tools ?? {})
    .filter(([name, tool]) => {
      if (known.has(name) || isBuiltInSearch(tool)) return false;
      return (kindOf(tool) === "provider" && !providerTools) || guard.unguarded([name]).length > 0;
    })
    .map(([name]) => name);
  reporterOfUnguarded(onUnguarded, known)(names);
}
