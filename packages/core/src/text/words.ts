import { withoutEmphasis } from "./emphasis.ts";

/** Spaces that a reader sees as such. `\s` also holds some that take no room. */
export const SPACES = String.raw` \t\r\n\v\f\u00a0\u2002\u2003\u2028\u2029\u3000`;
/** The punctuation of Chinese and Japanese, which no space follows. */
export const WIDE_MARKS = "，、；：！？（）「」『』【】《》〈〉";
/** Their full stop is also a dot in a host. */
export const WIDE_STOP = String.raw`(?<![a-zA-Z\d])。|。(?![a-zA-Z\d])`;

const gap = String.raw`^|$|[${SPACES}${WIDE_MARKS}]|${WIDE_STOP}`;
const letter = String.raw`[\p{L}\p{N}]`;
// A mark between digits is part of a number or a time.
const inNumber = String.raw`(?<=\d[,:])\d`;
const opens = new RegExp(
  String.raw`(?!${inNumber})(?<=(?:(?:${gap}|[([{<“‘«,;]|(?<!:):)['"\x60]{0,3}|=['"])[#@]?)`,
  "uy",
);
const closes = new RegExp(
  String.raw`(?:['’]s)?[.,;:!?'’]{0,8}(?:${gap}|[)\]}>"”»\x60](?![._@/-]?[a-zA-Z\d]))|[,;](?!\d)${letter}`,
  "uy",
);

function holds(message: string, name: string): boolean {
  for (let at = message.indexOf(name); at >= 0; at = message.indexOf(name, at + name.length)) {
    opens.lastIndex = at;
    closes.lastIndex = at + name.length;
    if (opens.test(message) && closes.test(message)) return true;
  }
  return false;
}

const closingMarks = new Map(["''", '""', "``", "“”", "‘’", "«»"].map(([a, b]) => [a, b]));

/** A name after its lead. If that opens a quotation, the name must be all of it. */
export function following(lead: string, name: string): string {
  return lead + name + (closingMarks.get(lead.trimEnd().at(-1)) ?? "");
}

/** Whether a message holds a name as a word of its own, and not as part of a longer one. */
export function spellsOut(message: string, name: string): boolean {
  if (name === "" || !message.includes(name)) return false;
  return holds(message, name) || holds(withoutEmphasis(message), name);
}
