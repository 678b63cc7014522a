import type { Experimental_ToolCallerTool, Tool } from "ai";

/** Where a tool runs, which settles the hook that can stop it. */
export type ToolKind = "server" | "client" | "provider" | "search";

export function kindOf(tool: Tool): ToolKind {
  if (tool.type === "provider" && tool.isProviderExecuted) return "provider";
  // The SDK puts its own `execute` on a search tool at every step.
  if (Symbol.for("vercel.ai.toolSearch") in tool) return "search";
  return tool.execute || callerOf(tool)?.type === "local" ? "server" : "client";
}

/** A search by the SDK's own keyword match touches nothing, so it needs no manifest. */
export function isBuiltInSearch(tool: Tool): boolean {
  return kindOf(tool) === "search" && !Reflect.get(tool, Symbol.for("vercel.ai.toolSearch.search"));
}

export function callerOf(
  tool: Tool & Partial<Experimental_ToolCallerTool>,
): Experimental_ToolCallerTool["experimental_toolCaller"] | undefined {
  return tool.experimental_toolCaller;
}

/** A copy with some properties replaced. Spreading would drop those that are not enumerable. */
export function amend(tool: Tool, changes: object): Tool {
  return Object.create(Object.getPrototypeOf(tool) as object | null, {
    ...Object.getOwnPropertyDescriptors(tool),
    ...Object.getOwnPropertyDescriptors(changes),
  }) as Tool;
}

/** Tool names come from models and clients, so `constructor` must not find anything. */
export function own<T>(
  record: Readonly<Record<string, T>> | undefined,
  name: string,
): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
