import type { ToolInfo } from "@chaincaps/core/kit";
import { Runnable } from "@langchain/core/runnables";

interface Definition {
  readonly type?: unknown;
  readonly name?: unknown;
}

/** Keys by which the providers' formats declare a function that the application runs. */
const functionKeys = ["function", "functionDeclarations", "toolSpec", "input_schema", "schema"];

/** By a tool's type, what LangChain calls its uses in a reply, where that is something else. */
function reportedAs(type: unknown): string[] | undefined {
  if (type === "mcp") return ["mcp_call", "mcp_list_tools"];
  if (type === "mcp_toolset") return ["mcp_tool_use"];
  return String(type).startsWith("web_search_") ? ["web_search"] : undefined;
}

function runsAtProvider(tool: object): boolean {
  if (Runnable.isRunnable(tool)) return false;
  const { type } = tool as Definition;
  if (type === "function" || type === "custom") return false;
  return type !== undefined || !functionKeys.some((key) => key in tool);
}

export function infoOf<Tool extends object>(tool: Tool): ToolInfo & { readonly tool: Tool } {
  const { name, type } = tool as Definition;
  const known = [name, type, ...Object.keys(tool)].find((key) => typeof key === "string");
  return {
    name: known ?? "",
    schema: (tool as { schema?: unknown }).schema,
    atProvider: runsAtProvider(tool),
    reportedAs: reportedAs(type),
    tool,
  };
}

/** Those that somebody runs. A bare function definition is answered by the application's own loop. */
export function runnableInfos(tools: readonly object[]): ToolInfo[] {
  return tools
    .map(infoOf)
    .filter(({ tool, atProvider }) => atProvider || Runnable.isRunnable(tool));
}
