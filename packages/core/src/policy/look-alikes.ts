// The wildcards of shells, regular expressions and SQL, which a pattern reads as plain characters.
// Names have such characters too, so each test goes by how they are used.
import { QUOTED } from "../template/parse.ts";

interface Sign {
  readonly shape: RegExp;
  readonly fix: string;
  /** Tells it from a name of the same shape. */
  readonly test?: (found: RegExpExecArray) => boolean;
}

const USE_STAR = "Use * for any characters within a segment";
const ONE_EACH = "Write one pattern for each choice";

/** `[0-9]`, `[Ss]ecret` and `*.[ch]`, but not `[id]`, `[...slug]`, `photo[1]` or `plan [final]`. */
function isClass({ 0: whole, 1: inner = "", index, input }: RegExpExecArray): boolean {
  if (/^[!^]|^:\w+:$|^\W$|\w,\w|^[\w.]?(\w-\w)+[^a-z]{0,3}$/.test(inner)) return true;
  if (inner.length === 1) return false;
  const [before, after] = [input.slice(0, index), input.slice(index + whole.length)];
  const isInWord = /[\p{L}\p{N}]$|[^/.]\.$/u.test(before) && inner.length < 5;
  const isRun = "0123456789 abcdefghijklmnopqrstuvwxyz".includes(inner.toLowerCase());
  return isInWord || isRun || /^[\p{L}\p{N}]/u.test(after) || /^(.)\1$|^\d\d$/i.test(inner);
}

const signs: readonly Sign[] = [
  { shape: /\([^()|]*\|[^()]*\)/g, fix: ONE_EACH },
  // Not in an id such as `auth0|5f7c8ec7`.
  { shape: /\|(?![\da-f]{8}|\d{3}|\*)/g, fix: ONE_EACH },
  { shape: /(?<=^|\/)[!^]|!(?=\()/g, fix: "Leave it out, and give what differs its own rule" },
  { shape: /[@+](?=\()|(?<=[\])])\+|(?<=\.)\+|\?|[＊∗✱]/g, fix: USE_STAR },
  { shape: /\[([^[\]/]+)\]/g, fix: `${USE_STAR}, or write one pattern for each`, test: isClass },
  // Not after a name, as in `.env.*`, nor where hidden files are usually meant.
  {
    shape: /(?<=^|[-_/(@ ])(?<!(?:\*\*|~|^\/root|^\/(?:home|Users)\/[^/]+)\/)\.(?=\*)/g,
    fix: "Write * without the dot, or ** for any number of segments",
  },
  { shape: /(?<=(?:\.\w+|\*))\$$/g, fix: "Leave it out, as a pattern matches the whole name" },
  // Where both slashes are used, this one is hardly a Windows path's.
  { shape: /(?<=\/.*)\\(?:[dws](?![a-z\d])|(?=\.))/g, fix: `${USE_STAR}, and escape nothing` },
  { shape: /(?<=^|[-_/.])%(?=$|[-_/.@])|(?<=[a-z])%$/gi, fix: USE_STAR },
  { shape: /(?<=\/)(?:\.\.\.|…)(?=$|\/)/g, fix: "Use ** for any number of segments" },
];

/** The same text, with letters in place of all that is no part of a name. */
function namesIn(written: string, kind: string): string {
  const blank = (part: string) => "x".repeat(part.length);
  const text = written.replace(QUOTED, blank).replace(/\{[^{}]*\}/g, blank);
  if (kind !== "url") return text;
  return text
    .replace(/\[[\da-f.]*:[\da-f:.]*\]/i, blank)
    .replace(/\?(?:[\w*%[][^=&/?]*=|[\w*]+(?:&|$)).*/s, blank);
}

/** The first part of a pattern that looks like a wildcard and is none. A tool's key has no `kind`. */
export function lookAlikeIn(written: string, kind?: string) {
  if (!/[|!^?+[(%$\\＊∗✱…]|\.[*.]/.test(written)) return undefined;
  const start = kind === undefined ? 0 : written.indexOf(":") + 1;
  const scope = namesIn(written.slice(start), kind ?? "");
  for (const { shape, fix, test = () => true } of signs) {
    const found = [...scope.matchAll(shape)].find(test);
    if (!found) continue;
    const [from, to] = [start + found.index, start + found.index + found[0].length];
    const quoted = written.slice(from, to).replace(/\{[^{}]*\}|(?:[^*{}$]|\$(?!\w))+/g, quote);
    const literal = written.slice(0, from) + quoted + written.slice(to);
    // In `.*` the star is one, and the dot is what misleads.
    return { sign: found[0] === "." ? ".*" : written.slice(from, to), fix, literal };
  }
  return undefined;
}

const quote = (part: string) => (part.startsWith("{") ? part : `{'${part}'}`);

/** A pattern for a name that really has such characters, as drafts need it. */
export function literally(pattern: string, kind?: string): string {
  let text = pattern;
  // Each round quotes at least one character.
  for (let left = pattern.length; left > 0; left--) {
    const next = lookAlikeIn(text, kind)?.literal;
    if (next === undefined) break;
    text = next;
  }
  return text;
}
