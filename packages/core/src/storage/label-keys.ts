import { literalPrefix } from "../scope/glob.ts";
import { type Region, URL_HEAD } from "../scope/region.ts";

/** The keys of a region's ancestors, and last its own. They are folded, so no spelling avoids one. */
export function keysDownTo(region: Region): string[] {
  const keys = ["/"];
  if (region.kind === "*") return keys;
  let key = "/";
  // One page is often served under both schemes.
  const path = region.kind === "url" ? region.loose.toSpliced(1, URL_HEAD - 1) : region.loose;
  for (const name of [region.kind, ...literalPrefix(path)]) keys.push((key += `${name}/`));
  return keys;
}

export function labelKey(region: Region): string {
  return keysDownTo(region).at(-1) ?? "/";
}
