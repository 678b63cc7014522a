import { type Guard, revealTool } from "@chaincaps/core";
import { jsonSchema, type Tool, type ToolSet } from "ai";
import { acceptSealed } from "./substitute.ts";

type RevealArgs = Parameters<typeof revealTool.execute>[0];

const reveal: Tool = {
  description: revealTool.description,
  inputSchema: jsonSchema(revealTool.inputSchema as Parameters<typeof jsonSchema>[0]),
  execute: (args: RevealArgs) => revealTool.execute(args),
};

/**
 * Your tools as the history knows them under a policy that seals: with the reveal tool, and with
 * `toModelOutput` and `outputSchema` that let a sealed output by. Pass them to
 * `convertToModelMessages` and `validateUIMessages`. This guards nothing.
 *
 * @example
 * const messages = await convertToModelMessages(uiMessages, { tools: sealableTools(tools, guard) });
 */
export function sealableTools<Tools extends ToolSet>(tools: Tools, guard: Guard): Tools {
  if (!guard.seals) return tools;
  const entries = Object.entries(tools).map(([name, tool]) => [name, acceptSealed(tool)]);
  return { ...Object.fromEntries(entries), [revealTool.name]: reveal } as Tools;
}

/** A list of active tools never shuts out the reveal tool, unless it shuts out all. */
export function withReveal(
  activeTools: readonly string[] | undefined,
  guard: Guard,
): readonly string[] | undefined {
  return guard.seals && activeTools?.length ? [...activeTools, revealTool.name] : activeTools;
}
