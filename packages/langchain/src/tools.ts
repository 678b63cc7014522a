import { revealTool as reveal } from "@chaincaps/core";
import { hintsFor, reportUnguarded } from "@chaincaps/core/kit";
import {
  DynamicStructuredTool,
  type ClientTool,
  type StructuredToolInterface,
} from "@langchain/core/tools";
import { guardedTool } from "./guarded-tool.ts";
import { hintedTool } from "./hints.ts";
import { probe } from "./internals.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { runnableInfos } from "./provider-tools.ts";

/**
 * Lets the model read a sealed value, which narrows the budget. The middleware adds it by itself.
 * Elsewhere, add it to your tools where `guard.seals` is true.
 *
 * @example
 * const tools = guardTools([readFile, sendEmail, revealTool], { guard });
 */
export const revealTool: StructuredToolInterface = new DynamicStructuredTool({
  name: reveal.name,
  description: reveal.description,
  schema: reveal.inputSchema,
  func: (args: { handle: string }) => Promise.resolve(reveal.execute(args)),
});

/**
 * Guards tools for a loop of your own. The tools keep their types, and the originals are unchanged.
 *
 * @example
 * const [read, send] = guardTools([readFile, sendEmail], { guard, conversation: chatId });
 * const message = await send.invoke(toolCall);
 */
export function guardTools<const Tools extends readonly ClientTool[], Context = unknown>(
  tools: Tools,
  options: AdapterOptions<Context>,
): { -readonly [Index in keyof Tools]: Tools[Index] } {
  probe();
  reportUnguarded(options, runnableInfos(tools));
  const hints = hintsFor(options);
  const guarded = tools.map((tool) => {
    const copy = guardedTool(tool, options.guard, (config) =>
      runOf(options, config, (config as { state?: unknown }).state),
    );
    // In place, since the copy is known by its identity.
    return Object.assign(copy, hints && { description: hintedTool(tool, hints).description });
  });
  return guarded as { -readonly [Index in keyof Tools]: Tools[Index] };
}
