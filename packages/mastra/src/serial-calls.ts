import type { AgentTool } from "./agent-tools.ts";

/**
 * Mastra cannot report a run in which two calls are suspended at once. It avoids that by running a
 * step's calls one by one if a tool has a suspend schema, so a tool that will pause claims one.
 */
export class SerialCalls {
  readonly #claiming = new Set<AgentTool>();

  claim(tools: readonly (AgentTool | undefined)[]): void {
    for (const tool of tools) {
      if (!tool?.execute || tool.hasSuspendSchema) continue;
      tool.hasSuspendSchema = true;
      this.#claiming.add(tool);
    }
  }

  /** Later steps run their calls side by side again. */
  release(): void {
    for (const tool of this.#claiming) tool.hasSuspendSchema = false;
    this.#claiming.clear();
  }
}
