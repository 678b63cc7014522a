// Whether a manifest's holes fit its tool's schema. An optional hole with a typo finds nothing, so
// the argument that was meant goes unchecked, and no call would ever show it.
import { clausesOf, type Manifest, searchesAmongOthers } from "../policy/specs.ts";
import { foldLoosely } from "../scope/fold.ts";
import { distance } from "../text/suggest.ts";
import { listOf } from "../text/values.ts";
import { type Argument, argumentsOf, type Described, isFreeText, mayHave } from "./arguments.ts";

export interface Fit {
  /** Why the tool must not run. */
  readonly problem?: string | undefined;
  readonly warnings: readonly string[];
}

const addressName =
  /^(reply_)?to$|(^|_)(b?cc|recipients?)($|_)|(^|_)e_?mails?$|(to|email)_address(es)?$/;
const urlName = /(^|_)(ur[il]s?|href|links?|webhook|endpoint)$/;

function pathsIn(manifest: Manifest) {
  return clausesOf(manifest).flatMap((template) =>
    template.holes
      .flatMap((hole) => [hole, ...listOf(hole.folder)])
      .flatMap((hole) => {
        const paths = hole.fields.flatMap(({ from, path }) =>
          from === "args" ? path.join(".") : [],
        );
        const isSpare = hole.optional || hole.fallback !== undefined;
        return paths.map((path) => ({ template, path, isSpare, others: paths }));
      }),
  );
}

function isNearly(a: string, b: string): boolean {
  const [x = "", y = ""] = [a, b].map((name) => foldLoosely(name).replace(/[_-]/g, ""));
  const shorter = Math.min(x.length, y.length);
  // Another case or joint is refused call by call, and a schema may well rename it on the way in.
  if (x === y) return false;
  if (x.length === y.length) {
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

function isNumberOrFlag({ types }: Argument): boolean {
  return types.length > 0 && types.every((type) => ["number", "integer", "boolean"].includes(type));
}

const UNREADABLE =
  "Its schema cannot be read, so a misspelt optional hole in its manifest would go unseen.";

export function fitOf(manifest: Manifest, tool: Described): Fit {
  const holes = pathsIn(manifest);
  const isCovered = ({ path }: Argument) =>
    holes.some((hole) => `${path}.`.startsWith(`${hole.path}.`) && mayHave(tool, hole.path));
  if (tool.inputSchema === undefined)
    return { warnings: holes.some(({ isSpare }) => isSpare) ? [UNREADABLE] : [] };
  const loose = argumentsOf(tool).filter((one) => !isCovered(one) && !isNumberOrFlag(one));
  for (const { template, path, isSpare, others } of holes) {
    // A hole that must be filled, and that another argument can fill, hides nothing.
    if (mayHave(tool, path) || (!isSpare && others.some((one) => mayHave(tool, one)))) continue;
    const meant = loose.find((one) => isMisspelling(path, one.path));
    if (!meant) continue;
    const problem = `Its manifest has ${template.text}, but its argument is called "${meant.path}", and nothing checks that.`;
    return { problem, warnings: [] };
  }
  const isWhole = (kind: string) =>
    manifest.writes.some(({ text }) => text === "*" || text === `${kind}:*`);
  const warnings = loose.filter(isFreeText).flatMap((argument) => {
    const kind = kindOf(argument);
    // A tool that only reads takes an address to search by.
    const isSearch = kind === "email" && manifest.writes.length === 0 && manifest.reads.length > 0;
    if (kind === undefined || isSearch || isWhole(kind) || manifest.dispatch) return [];
    if (kind === "url" && searchesAmongOthers(manifest, argument.path)) return [];
    const what = kind === "email" ? "an address" : "a URL";
    return `Its argument "${argument.path}" looks like ${what}, and no template covers it. If data goes there, add "${kind}:{${argument.path}?}" to its writes.`;
  });
  return { warnings };
}
