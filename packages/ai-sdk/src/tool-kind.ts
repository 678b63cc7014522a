import type { ToolInfo } from "@chaincaps/core/kit";
import type { Experimental_ToolCallerTool, Tool, ToolSet } from "ai";
import { isBuiltInSearch, isToolSearch } from "./internals.ts";

/** Where a tool runs, which settles the hook that can stop it. */
export type ToolKind = "server" | "client" | "provider" | "search";

export function kindOf(tool: Tool): ToolKind {
  if (tool.type === "provider" && tool.isProviderExecuted) return "provider";
  if (isToolSearch(tool)) return "search";
  return tool.execute || callerOf(tool)?.type === "local" ? "server" : "client";
}

export function infoOf(name: string, tool: Tool): ToolInfo {
  // The SDK's own keyword search touches nothing, so it needs no manifest.
  const known = { tool: name, manifest: isBuiltInSearch(tool) ? {} : undefined };
  return { name, known, schema: tool.inputSchema, atProvider: kindOf(tool) === "provider" };
}

export function infosOf(tools: ToolSet = {}): ToolInfo[] {
  return Object.entries(tools).map(([name, tool]) => infoOf(name, tool));
}

export function callerOf(
  tool: Tool & Partial<Experimental_ToolCallerTool>,
): Experimental_ToolCallerTool["experimental_toolCaller"] | undefined {
  return tool.experimental_toolCaller;
}

/** Tool names come from models and clients, so `constructor` must not find anything. */
export function own<T>(
  record: Readonly<Record<string, T>> | undefined,
  name: string,
): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
