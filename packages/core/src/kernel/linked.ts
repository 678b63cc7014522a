// `$linked`: the links of a page that the user named, or that was reached this way, to its own site.
import { type Region, URL_HEAD } from "../scope/region.ts";
import type { Fact } from "./facts.ts";
import type { PlannedResult } from "./planned.ts";
import type { State } from "./state.ts";

/** Every path under a URL's host, scheme and port. */
function siteOf(url: Region): Region {
  return url.withPath([...url.path.slice(0, URL_HEAD), null]);
}

export function linkedFacts({ named, known, linked }: State, { page }: PlannedResult): Fact[] {
  if (page === undefined) return [];
  const starts = page.mayBeKnown ? [named, known] : [named];
  if (![...starts, linked].some((pages) => pages.has(page.url))) return [];
  // The user's spelling decides: one who named a site without a scheme has named it under both.
  const sites = starts
    .flatMap((pages) => pages.all())
    .map(siteOf)
    .filter((site) => site.contains(page.url));
  return page.links
    .filter((link) => sites.some((site) => site.contains(link)))
    .map((destination) => ({ is: "linked", destination }));
}
