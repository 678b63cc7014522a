// Names that a text spells out whole. These grant, so where the text leaves doubt they find nothing.
import { looksLikeHost } from "./bare-name.ts";
import { type Word, wholeWords } from "./whole-words.ts";

const name = String.raw`[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]*`;
const urlShape = new RegExp(
  String.raw`^(https?:\/\/|\/\/)?(${name}|\[[\da-f:.]+\])(:\d+)?([/?#].*)?$`,
  "isu",
);
const addressShape = new RegExp(String.raw`^[^@/\\:?#]+@${name}$`, "u");
/** What a reader does not see, and what parsers read in different ways. */
const doubtful = /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\s\\<>"]/u;

/** A word as a browser would get it, if that is certain. */
function spelling({ text, isTarget }: Word): string | undefined {
  if (doubtful.test(text)) return undefined;
  if (!isTarget) return text;
  const parts = text.split(/&(?:amp|#38|#x26);/i);
  return parts.some((part) => /&#|&\w+;/.test(part)) ? undefined : parts.join("&");
}

function absoluteUrl(word: string): string | undefined {
  const [whole, scheme, host = "", port, path = ""] = urlShape.exec(word) ?? [];
  if (whole === undefined || (scheme !== undefined && scheme !== "//")) return whole;
  if (!looksLikeHost(host, scheme !== undefined || path.length > 1)) return undefined;
  if (scheme !== undefined) return `https:${word}`;
  return port === undefined ? word : `http://${word}`;
}

function found(text: string, read: (word: string, isTarget: boolean) => (string | undefined)[]) {
  const names = new Set<string>();
  for (const word of wholeWords(text)) {
    const spelled = spelling(word);
    for (const one of spelled ? read(spelled, word.isTarget) : []) if (one) names.add(one);
  }
  return [...names];
}

export function addressesIn(text: string): string[] {
  return found(text, (word, isTarget) => {
    const address = isTarget ? /^mailto:([^?%]*)(?:\?|$)/i.exec(word)?.[1] : word;
    return address && address.length < 400 && addressShape.test(address) ? [address] : [];
  });
}

export function urlsIn(text: string): string[] {
  return found(text, (word) => [absoluteUrl(word)]);
}

/** The same for a page at `base`, whose links may be relative. */
export function urlsOnPage(text: string, base: string): string[] {
  const page = /^https?:\/\//i.test(base) ? base : `https://${base}`;
  return found(text, (word, isTarget) => {
    const isRelative = isTarget && !/^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(word);
    const absolute = absoluteUrl(word);
    // A name without a scheme is also a link under the page's own.
    const isBare = absolute !== undefined && !/^https?:/i.test(absolute);
    const relative = isRelative ? word : isBare ? `//${absolute}` : undefined;
    return [absolute, relative && URL.parse(relative, page)?.href];
  });
}
