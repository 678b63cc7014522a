// What the kernel needs to know for `url:$linked`.
import type { Page, Read } from "../kernel/planned.ts";
import { limits } from "../limits.ts";
import { urlsOnPage } from "../names/written.ts";
import type { Clause } from "../policy/specs.ts";
import { asGranted } from "../scope/target.ts";
import { isMissing } from "../template/hole.ts";
import { stringsIn } from "../template/values.ts";
import { isRecord } from "../text/values.ts";
import type { Resolved } from "./manifest.ts";
import { spelledRegions } from "./named.ts";
import type { Rulebook } from "./rulebook.ts";

/** The argument that a clause takes whole, as the URL to visit. */
export function visitedArgument({ kind, parts: [hole, ...more] }: Clause): string | undefined {
  if (kind !== "url" || typeof hole !== "object" || more.length + hole.filters.length > 0) return;
  const [{ from, path } = { from: "", path: [] }] = hole.fields;
  return from === "args" && path.length === 1 ? path[0] : undefined;
}

/** Whether the tool has a cap, and this call of it sends nothing but that clause's one URL. */
export function isVisit(clause: Clause, { manifest, args }: Resolved): boolean {
  const name = manifest.cap === undefined ? undefined : visitedArgument(clause);
  if (name === undefined || !isRecord(args) || !/^\w/.test(String(args[name]))) return false;
  return Object.entries(args).every(([key, value]) =>
    key === name ? typeof value === "string" : isMissing(value) || manifest.unsent.includes(key),
  );
}

/**
 * Whether the model could have put a link of its own into the result, by a text that the site was
 * not sent. A tool may repeat a pattern or a folder, and may do as a question tells it.
 */
function mayBeShaped({ manifest, args }: Resolved, url: string): boolean {
  const visits = manifest.writes.some((one) => !one.when && visitedArgument(one) !== undefined);
  const isSlight = (value: unknown) =>
    typeof value === "string"
      ? /^[\w-]{0,24}$/.test(value) || url.includes(value)
      : isMissing(value) || typeof value !== "object";
  return Object.entries(isRecord(args) ? args : {}).some(
    ([key, value]) => !(visits && !manifest.unsent.includes(key)) && ![key, value].every(isSlight),
  );
}

/** The page that a result is, if its call read one URL and nothing else. */
export function pageOf(result: unknown, call: Resolved, reads: readonly Read[], rules: Rulebook) {
  const [read, ...others] = reads;
  if (!rules.policy.bounds.has("linked") || read === undefined || others.length > 0) return;
  const url = asGranted(read.place).at(-1);
  if (read.isGuess || url?.kind !== "url" || !url.isSingle) return;
  if (mayBeShaped(call, read.place.written)) return;
  // A tool may print a page with its line breaks escaped. Such a cut leads to no other site.
  const lines = stringsIn(result).map((text) => text.replace(/\\[nrt]/g, "\n"));
  const texts = new Set(lines.flatMap((text) => urlsOnPage(text, read.place.written)));
  const links = [...texts]
    .flatMap((text) => spelledRegions("url", text, rules))
    .filter(({ path }) => path[0] === url.path[0])
    .slice(0, limits.fanOut);
  const mayBeKnown = rules.kinds.get("url")?.linkedFromKnown === true;
  return { url, links, mayBeKnown } satisfies Page;
}
