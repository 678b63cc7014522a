// Cuts a text into words that a name could be, reading from the left, so that nothing inside a URL
// is ever a word of its own.
import { withoutEmphasis } from "../text/emphasis.ts";
import { SPACES, WIDE_MARKS, WIDE_STOP } from "../text/words.ts";
import { trimmed } from "./link-text.ts";

export interface Word {
  readonly text: string;
  /** Markup gives it as the target of a link, so it may be relative. */
  readonly isTarget: boolean;
}

const gap = String.raw`[${SPACES}${WIDE_MARKS}]|${WIDE_STOP}`;
const marks = String.raw`<>"\x60|()[\]{},;“”‘«»—…`;
const cjk = String.raw`[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]`;
const inTarget = String.raw`[^${SPACES}()<>]`;

const target = new RegExp(
  [
    String.raw`\]\( {0,8}(?:<([^<>\n]*)>|((?:${inTarget}|\(${inTarget}*\)){0,8192}))(?: +(?:"[^"\n]*"|'[^'\n]*'))? {0,8}\)`,
    String.raw`(?<=^ {0,3}\[[^[\]\n]{1,256})\]: +([./][^${SPACES}]*)`,
    String.raw`(?<=\s)href {0,8}= {0,8}(?:"([^"]*)"|'([^']*)'|([^${SPACES}"'<>]+))`,
  ].join("|"),
  "imy",
);
/** What may stand before a name with no space: `Site:`, `url=`, a script without spaces, an emoji. */
const label = new RegExp(
  String.raw`[\p{L}-]{1,32}:(?![/\d:])|[\w-]{1,32}=(?=['"]|https?:\/\/)|(?:${cjk}|\p{So}|\ufe0f){1,256}:?(?=https?:\/\/)`,
  "iuy",
);
const separator = new RegExp(String.raw`${gap}|[${marks}']`, "uy");
/** A word without a path, which any mark ends. */
const simple = new RegExp(
  String.raw`(?:[a-z][a-z\d+.-]{0,31}:\/\/(?:\[[\da-f:.]+\])?)?(?:(?!${gap}|[?#][^${SPACES}${marks}.!?'’])[^${marks}/\\]){0,8192}`,
  "iuy",
);
/** A path holds most marks, so only these end it wherever they stand. */
const pathEnd = new RegExp(String.raw`${gap}|$|<\/[a-z]+>|<br\b`, "iuy");
const openers = "(<[{\"'`|“‘«";
const closers = ")>]}\"'`|”’»";
const punctuation = ".,;:!?'\"`’”»>]}|…";

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where the path at `from` ends, in a word that follows the mark `opener`. */
function endOfPath(text: string, from: number, opener: string): number {
  const closer = closers[openers.indexOf(opener || " ")];
  let depth = 0;
  let hasBracket = false;
  for (let at = from; ; at++) {
    const character = text.charAt(at);
    // Slack writes <url|label>.
    const closes = character === closer || (opener === "<" && character === "|");
    if (closes && depth-- === 0) return at;
    if (character === opener) depth++;
    if (!/[\w/.-]/.test(character) && matchAt(pathEnd, text, at)) return at;
    // The end of a link's label, which began before this word.
    if (!hasBracket && text.startsWith("](", at)) return at;
    hasBracket ||= character === "[";
  }
}

/** Whether a mark only interrupts a longer word, as in `{team}wiki.example` or `"a.example".org`. */
function isJoined(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 2), start);
  const after = text.slice(end, end + 4);
  return (
    /[)\]}]$|[a-z\d]["'`]$/i.test(before) ||
    /^(?:[)\]}"'`”’»]+[.@/_-]?[a-z\d]|[({[][\w$])/i.test(after.replace(/^[)"`”]['’]s/, ""))
  );
}

export function* wholeWords(written: string): Generator<Word> {
  const text = withoutEmphasis(written.replace(/^\ufeff/, ""));
  let labelled = false;
  for (let at = 0; at < text.length;) {
    const link = matchAt(target, text, at);
    if (link) yield { text: link.slice(1).join("").trim(), isTarget: true };
    const lead: RegExpExecArray | null = link || labelled ? null : matchAt(label, text, at);
    const skipped = link ?? lead ?? matchAt(separator, text, at);
    labelled = lead !== null;
    if (skipped) {
      at += skipped[0].length;
      continue;
    }
    const start = at;
    at += matchAt(simple, text, at)?.[0].length ?? 0;
    const goesOn = !matchAt(separator, text, at) && at < text.length;
    if (goesOn) at = endOfPath(text, at, text.charAt(start - 1));
    if (isJoined(text, start, at)) continue;
    const word = trimmed(text.slice(start, at), punctuation);
    yield { text: goesOn ? word : word.replace(/['’]s$/, ""), isTarget: false };
  }
}
