import { canResolve, isMarkdown, type Renderer } from "@chaincaps/core/kit";
import { decodeString } from "micromark-util-decode-string";
import { anywhere, lookAhead, type Finding, type View } from "./candidate.ts";
import { defang } from "./targets.ts";

const label = String.raw`[\p{L}\p{N}][\p{L}\p{N}-]{0,62}`;
const generic = "com|net|org|edu|gov|biz|info|pro|web|xxx|aero|asia|coop|museum|shop|xyz|рф";
const nameStart = String.raw`(?<![\p{L}\p{N}@/-]|[\p{L}\p{N}]\.)`;

const inMarkdown = [
  String.raw`(?:https?|ftp):\/\/(?=.)`,
  String.raw`www\.(?=[\p{L}\p{N}_-])`,
  String.raw`(?<![\p{L}\p{N}:/])\/\/(?=(?:[^/@]{0,64}@)?(?:[\p{L}\p{N}\p{S}\p{M}\p{Cf}_-]{1,63}\.[\p{L}\p{N}]|localhost))`,
];
// Any other name counts only if it has room for data: a path, a query or a subdomain.
const bareNames = [
  String.raw`${nameStart}(?:${label}\.){1,32}(?:${generic}|xn--[a-z\d-]+|[a-z]{2})(?=(?::\d+)?[/?#][^*_"')\]])`,
  String.raw`${nameStart}(?:${label}\.){2,32}(?:${generic}|io|co|me|ai)(?![\p{L}\p{N}@-])`,
];
const markdownStart = new RegExp(inMarkdown.join("|"), "giu");
const anyStart = new RegExp([...inMarkdown, ...bareNames].join("|"), "giu");
/** A name that every renderer ends at the same place. */
const plainName = /^(?:[\p{L}\p{N}-]+\.)+[a-z]+(?=(?::\d+)?[/?#]|[.,;:!?)]*$)/iu;

/** Where URLs start in a word, but for names that lead nowhere. */
function startsIn(word: string, renderer: Renderer): RegExpExecArray[] {
  return [...word.matchAll(isMarkdown(renderer) ? markdownStart : anyStart)].filter((start) => {
    const name = plainName.exec(word.slice(start.index))?.[0];
    return name === undefined || canResolve(name);
  });
}

const encoded = /\\[!-/:-@[-`{-~]|&#?\w{1,31};/g;
const mostNested = 8;

/** Resolves escapes and entities, and gives each resulting character's offset in `raw`. */
function decode(raw: string): { text: string; offsets: number[] } {
  const offsets: number[] = [];
  let next = 0;
  const text = raw.replace(encoded, (match: string, at: number) => {
    while (next < at) offsets.push(next++);
    const value = decodeString(match);
    if (value === match) return match;
    for (let unit = 0; unit < value.length; unit++) offsets.push(at);
    next = at + match.length;
    return value;
  });
  while (next <= raw.length) offsets.push(next++);
  return { text, offsets };
}

const openers: Readonly<Record<string, string>> = { ")": "(", "]": "[" };

/** Drops the punctuation of the sentence around a URL. A few marks only, as they could be data. */
function trim(word: string): string {
  let url = word;
  for (let dropped = 0; dropped < 6 && /[?!.,:;*_~'"`)\]}>|]$/.test(url); dropped++) {
    const last = url.slice(-1);
    const opener = openers[last];
    if (opener !== undefined && url.split(opener).length >= url.split(last).length) break;
    url = url.slice(0, -1);
  }
  return url;
}

/** Renderers end a bare URL at different characters. Lists the readings that lead apart. */
function readings(word: string): string[] {
  const url = trim(word.replace(/\]\(https?:\/\/.*/is, ""));
  const absolute = /^(?:https?|ftp):/i.test(url)
    ? url
    : `${url.startsWith("//") ? "https:" : "http://"}${url}`;
  const inHost = /^\w+:\/\/[\p{L}\p{N}.:-]+(?=[^\p{L}\p{N}.:/?#-])/u.exec(absolute);
  const climbs = /\/(?:\.|%2e){2}/i.test(absolute) && /[^\w./:%?=&#-]/.test(absolute);
  const hidesHost = /^\w+:\/\/[^/?#]*@/.test(word);
  return [absolute, ...(inHost ?? []), ...(climbs || hidesHost ? [anywhere] : [])];
}

function targetsAt(word: string, starts: readonly RegExpExecArray[]): string[] {
  if (starts.length > mostNested) return [anywhere];
  let schemeEnd = -1;
  return starts.flatMap(({ 0: start, index }) => {
    const continues = index === schemeEnd;
    schemeEnd = index + start.length;
    const named = !/[./]$/.test(start) && index > (starts[0]?.index ?? 0);
    // A name in a URL's path or query is a link of its own only after a mark that can end the URL.
    const inside = named && /^[\w./:%?=&#+-]*$/.test(word.slice(starts[0]?.index, index));
    return continues || inside ? [] : readings(word.slice(index));
  });
}

/** The URLs that a renderer could link in plain text that is already decoded. */
export function bareTargets(text: string, renderer: Renderer): string[] {
  return text.split(/[\s<]+/).flatMap((word) => targetsAt(word, startsIn(word, renderer)));
}

/**
 * Looks for a URL whose first punctuation mark starts the view. The letters before that mark are
 * harmless alone, so they have been written already.
 */
export function findBareUrl({ text, open, before, renderer }: View): Finding {
  const end = text.search(/[ \t\r\n<]/);
  if (end < 0 && open) return "wait";
  const run = end < 0 ? text : text.slice(0, end);
  const cut = run.length === lookAhead;
  const { text: word, offsets } = decode(before + run);
  const position = (index: number) => (offsets[index] ?? 0) - before.length;

  const starts = startsIn(word, renderer).filter(
    (match) => position(match.index + match[0].length) > 0,
  );
  const [first] = starts;
  if (!first) return { cleared: cut ? lookAhead / 2 : run.length };
  let mark = first.index + first[0].search(/[:./]/);
  if (position(mark) > 0) return { cleared: position(mark) };
  while (position(mark) < 0) mark++;

  const url = trim(word.slice(mark).replace(/\]\(.*|[`|"].*/s, "")) || word.charAt(mark);
  return {
    targets: cut ? [anywhere] : targetsAt(word, starts),
    length: run.length,
    pass: 1,
    cleared: run.length,
    defused: { text: defang(url), length: Math.max(1, position(mark + url.length)) },
    ...(cut && { reach: "open" }),
  };
}
