// The package `chaincaps` takes any version of its peers, so no installer has checked them.
import { ChainCapsError } from "@chaincaps/core";
import * as agents from "@mastra/core/agent";
import installed from "@mastra/core/package.json" with { type: "json" };
import * as tools from "@mastra/core/tools";

/** The lower bound of the peer range. */
const oldest = "1.71.0";

export function requireVersion({ version }: { version: string } = installed): void {
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  const message = `ChainCaps needs @mastra/core ${oldest} or later, and found ${version}. Upgrade it.`;
  throw new ChainCapsError("unsupported", message);
}

// Older versions lack these, and a named import would crash before the version can be refused.
export const isDurableAgentLike: typeof agents.isDurableAgentLike = agents.isDurableAgentLike;
export const isProviderTool: typeof tools.isProviderTool = tools.isProviderTool;
export const validateToolInput: typeof tools.validateToolInput = tools.validateToolInput;
