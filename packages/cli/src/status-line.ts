import { type ConversationStatus, visible } from "@chaincaps/core";
import { count } from "./output.ts";

const LONGEST_ORIGIN = 32;

function placesIn(allowed: readonly string[]): string {
  if (allowed.includes("*")) return "anywhere";
  const byKind = Map.groupBy(allowed, (pattern) => pattern.split(":", 1).join());
  const places = [...byKind].map(([kind, patterns]) => {
    if (kind !== "url") return kind === "file" ? "files" : kind;
    return patterns.includes("url:*") ? "the web" : count(patterns.length, "site");
  });
  return places.join(", ") || "nowhere";
}

/** Names the source that allows the least, and the kinds of place that are left. */
export function statusLine({ sources, allowed }: ConversationStatus): string {
  const [narrowest] = sources.toSorted((a, b) => a.allow.length - b.allow.length);
  if (!narrowest) return "ChainCaps: nothing restricted was read";
  const { origin } = narrowest;
  const short = origin.length > LONGEST_ORIGIN ? `…${origin.slice(-LONGEST_ORIGIN)}` : origin;
  return visible(`ChainCaps: read ${short}; may reach ${placesIn(allowed)}`);
}
