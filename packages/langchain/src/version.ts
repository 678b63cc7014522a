// The package `chaincaps` takes any version of its peers, so no installer has checked them.
import { ChainCapsError } from "@chaincaps/core";
import core from "@langchain/core/package.json" with { type: "json" };
import langgraph from "@langchain/langgraph/package.json" with { type: "json" };
import langchain from "langchain/package.json" with { type: "json" };

/** `oldest` is the lower bound of the peer range. */
export function requireVersion(
  { name, version }: { name: string; version: string },
  oldest: string,
): void {
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  const message = `ChainCaps needs ${name} ${oldest} or later, and found ${version}. Upgrade it.`;
  throw new ChainCapsError("unsupported", message);
}

export function requireVersions(): void {
  requireVersion(core, "1.1.33");
  requireVersion(langgraph, "1.1.2");
  requireVersion(langchain, "1.2.34");
}
