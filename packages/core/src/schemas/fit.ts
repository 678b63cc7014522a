// Whether a manifest's holes fit its tool's schema. An optional hole with a typo finds nothing, so
// the argument that was meant goes unchecked, and no call would ever show it.
import type { Manifest } from "../policy/specs.ts";
import { foldLoosely } from "../scope/fold.ts";
import { distance } from "../text/suggest.ts";
import { type Argument, argumentsOf, type Described, isFreeText, mayHave } from "./arguments.ts";

export interface Fit {
  /** Why the tool must not run. */
  readonly problem?: string | undefined;
  readonly warnings: readonly string[];
}

const addressName = /^(to|b?cc|recipients?)$|(^|_)(e_?mails?|email_address(es)?)$/;
const urlName = /(^|_)(ur[il]s?|href|webhook)$/;

function pathsIn({ reads, writes, readers, vouches }: Manifest) {
  return [...reads, ...writes, ...readers, ...vouches].flatMap((template) =>
    template.holes
      .flatMap(({ fields }) => fields)
      .filter(({ from }) => from === "args")
      .map(({ path }) => ({ template, path: path.join(".") })),
  );
}

function isNearly(a: string, b: string): boolean {
  const [x = "", y = ""] = [a, b].map((name) => foldLoosely(name).replace(/[_-]/g, ""));
  const shorter = Math.min(x.length, y.length);
  if (x.length === y.length && x !== y) {
    // Swapped letters, or others in their place. Short words differ that way by chance.
    const isSwap = Array.from(x).sort().join() === Array.from(y).sort().join();
    if (isSwap) return shorter > 2 && distance(x, y) <= 2;
    if (shorter < 3 || x[0] !== y[0]) return false;
  }
  return shorter > 1 && distance(x, y) <= (shorter < 8 ? 1 : 2);
}

/** Whether one step of a path nearly spells the other's, and all the rest agree. */
function isMisspelling(hole: string, argument: string): boolean {
  const [ours, theirs] = [hole.split("."), argument.split(".")];
  return (
    ours.length === theirs.length &&
    ours.every((name, at) => name === theirs[at] || isNearly(name, theirs[at] ?? ""))
  );
}

function kindOf({ name, format }: Argument): "email" | "url" | undefined {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase();
  if (format === "email" || (!format && addressName.test(words))) return "email";
  return format === "uri" || format === "url" || urlName.test(words) ? "url" : undefined;
}

export function fitOf(manifest: Manifest, tool: Described): Fit {
  const holes = pathsIn(manifest);
  const isCovered = ({ path }: Argument) =>
    holes.some((hole) => `${path}.`.startsWith(`${hole.path}.`) && mayHave(tool, hole.path));
  const loose = argumentsOf(tool).filter((one) => isFreeText(one) && !isCovered(one));
  for (const { template, path } of holes.filter((hole) => !mayHave(tool, hole.path))) {
    const meant = loose.find((one) => isMisspelling(path, one.path));
    if (!meant) continue;
    const problem = `Its manifest has ${template.text}, but its argument is called "${meant.path}", and nothing checks that.`;
    return { problem, warnings: [] };
  }
  const isWhole = (kind: string) =>
    manifest.writes.some(({ text }) => text === "*" || text === `${kind}:*`);
  const warnings = loose.flatMap((argument) => {
    const kind = kindOf(argument);
    // A tool that only reads takes an address to search by.
    const isSearch = kind === "email" && manifest.writes.length === 0 && manifest.reads.length > 0;
    if (kind === undefined || isSearch || isWhole(kind) || manifest.dispatch) return [];
    const what = kind === "email" ? "an address" : "a URL";
    return `Its argument "${argument.path}" looks like ${what}, and no template covers it. If data goes there, add "${kind}:{${argument.path}?}" to its writes.`;
  });
  return { warnings };
}
