import { revealTool } from "@chaincaps/core";
import { createTool } from "@mastra/core/tools";

/** The tool by which a model reads a sealed value. */
export function createRevealTool() {
  const { name, description, inputSchema } = revealTool;
  return createTool({
    id: name,
    description,
    inputSchema,
    execute: (args) => Promise.resolve(revealTool.execute(args as { handle: string })),
  });
}
