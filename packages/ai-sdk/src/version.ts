// The package `chaincaps` takes any version of its peers, so no installer has checked them.
import { ChainCapsError } from "@chaincaps/core";
import installed from "ai/package.json" with { type: "json" };

/** The lower bound of the peer range. */
const oldest = "7.0.106";

export function requireVersion({ version }: { version: string } = installed): void {
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  const message = `ChainCaps needs ai ${oldest} or later, and found ${version}. Upgrade it.`;
  throw new ChainCapsError("unsupported", message);
}
