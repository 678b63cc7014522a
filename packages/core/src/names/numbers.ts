// Phone numbers and IBANs, which people space as they like.
import { STAR } from "../scope/glob.ts";
import { withoutEmphasis } from "../text/emphasis.ts";
import type { KindInput } from "./context.ts";

const spacing = /[\p{Zs}\p{Pd}\p{Cf}.()]/gu;
const phoneShape = /^\+?[\d*]+$/;
const ibanShape = /^[a-z]{2}(\d{2}[a-z\d*]+|\d?\*[a-z\d*]*)$/i;

export function hasNumbers(options: KindInput | undefined): boolean {
  return options?.phone === true || options?.iban === true;
}

export function withoutSpacing(text: string): string {
  return text.replace(spacing, "");
}

/** The one spelling of a number of this kind, or undefined if the text is none. */
export function canonicalNumber(text: string, options: KindInput | undefined): string | undefined {
  if (!hasNumbers(options) || text.includes("*")) return undefined;
  const compact = withoutSpacing(text);
  const outline = compact.replaceAll(STAR, "*");
  const fits =
    (options?.phone === true && phoneShape.test(outline)) ||
    (options?.iban === true && ibanShape.test(outline));
  return fits ? compact.toUpperCase() : undefined;
}

// Each takes the longest run that it can, so that no part of a number counts as one.
const phones = /\+?(?:\(\+?\d+\)|\d)(?:(?:[\p{Zs}\p{Pd}.]| \p{Pd} )?(?:\(\d+\)|\d))*/gu;
const ibans = /(?:[A-Z]{2}\p{Zs}?|[a-z]{2})\d{2}(?:[\p{Zs}\p{Pd}]?[A-Za-z\d]){1,40}/gu;
const goesOn = /^(?:[\p{L}\p{N}\p{M}\p{Cf}\p{Sc}+=%]|[\p{Pd}_./\\:@#][\p{L}\p{N}])/u;
/** Scripts that put no space between a word and a number. */
const unspaced = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/gu;
const thousands = /(?<=\d)[,'’](?=\d{3}(?![\d-]))/g;

function isWholeWord(text: string, start: number, end: number): boolean {
  const before = Array.from(text.slice(Math.max(0, start - 2), start)).reverse();
  // A label such as "tel:" is no part of the number after it.
  const isLabelled = before[0] === ":" && !/\d/.test(before[1] ?? "");
  return (isLabelled || !goesOn.test(before.join(""))) && !goesOn.test(text.slice(end, end + 2));
}

function hasChecksum(iban: string): boolean {
  const compact = withoutSpacing(iban);
  const turned = compact.slice(4) + compact.slice(0, 4);
  const digits = turned.replace(/[a-z]/gi, (letter) => String(parseInt(letter, 36)));
  return compact.length >= 15 && BigInt(digits) % 97n === 1n;
}

/** Words that follow an IBAN look like more of it. Its checksum tells, or else its last digit. */
function ibanAtStart(run: string): string {
  const starts = [...run.matchAll(/[a-z\d](?![a-z\d])/gi)].map(({ index }) =>
    run.slice(0, index + 1),
  );
  const [word = run] = starts;
  const grouped = /^\w+(?:\W[A-Z]{4}(?=\W))?(?:\W[A-Za-z]*\d\w*)*/.exec(run)?.[0] ?? word;
  return starts.findLast(hasChecksum) ?? (word.length > 8 ? word : grouped);
}

/** The numbers of this kind that a text spells out whole. */
export function numbersIn(message: string, { phone, iban }: KindInput): string[] {
  // An amount's groups of digits are one word.
  const text = withoutEmphasis(message).replace(unspaced, ";").replace(thousands, "_");
  const found: string[] = [];
  const search = (pattern: RegExp, trim: (run: string) => string) => {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const number = trim(match[0]);
      pattern.lastIndex = match.index + number.length;
      if (isWholeWord(text, match.index, pattern.lastIndex)) found.push(number);
    }
  };
  if (iban) search(ibans, ibanAtStart);
  if (phone) search(phones, String);
  return found;
}
