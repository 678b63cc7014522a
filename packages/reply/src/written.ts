import { lookAhead, type View } from "./candidate.ts";
import { placeOf, type Place } from "./markdown.ts";

const longestBlock = 16_384;
const parsesPerCharacter = 16;

/** Text on which all parsers pair backticks alike: whole spans, and no construct that swallows one. */
const plainInline =
  /(`+)(?!`)[^\n]*?(?<!`)\1(?!`)|\\[^`]|\]\([^\s()`]*\)|\]\[[^\]`]*\]|<[^<>`"']*>|<(?=\s)|(?:\/\/|www\.)[^\s`]*(?=\s)|(?!\]\(|\]\[|\/\/|www\.)[^`<\\]/iy;

function plainLength(text: string): number {
  let length = 0;
  for (plainInline.lastIndex = 0; plainInline.test(text);) length = plainInline.lastIndex;
  return length;
}

/** Marks that can open a block which goes on past a blank line. */
const lasting = /```|~~~|</;
const tableRule = /^[ \t>|:]*-[ \t|:-]*$/m;

/**
 * The Markdown written so far, as far back as it can still bear on what comes next. It tells code
 * from text. Parsing is rationed to keep time linear, and with no ration left nothing is code.
 */
export class Written {
  #block = "";
  #lineStart = 0;
  #afterBlank = false;
  #afterReturn = false;
  #credit = 8 * longestBlock;
  /** Parsers may disagree on where code ends, for the rest of the reply. */
  #lost = false;
  /** The block was too long to keep, so nothing in the rest of it is code. */
  #cut = false;
  /** Inside a fence, what each of its lines starts with. */
  #fence: string | undefined;
  #lastFence: string | undefined;
  #fenceEnd = 0;
  #mathsMarks = 0;

  get atLineStart(): boolean {
    return this.#lineStart === this.#block.length;
  }

  /** Whether a line of this block starts with a tag, which can open an HTML block. */
  get opensHtml(): boolean {
    return this.#lost || /^[ \t>*+\d.)-]*(?:\[\^[^\n]*\]:[ \t]*)?(?:<|(?![^]))/m.test(this.#block);
  }

  /** At the start of a line, whether it is plainly one more line of a fenced block. */
  continuesFence({ text, open }: View): boolean | "wait" {
    if (this.#fence === undefined) return false;
    if (open && /^[ \t>]*[`~$]{0,2}$/.test(text)) return "wait";
    const inside = text.startsWith(this.#fence) || /^[\r\n]/.test(text.charAt(0) + this.#fence);
    const quoted = this.#fence.includes(">") && !text.startsWith(this.#fence);
    if (inside && !quoted && /^(?![ \t>]*(?:```|~~~|\$\$))[ \t>]{0,256}[^ \t>]/.test(text)) {
      this.#afterReturn = false;
      return true;
    }
    this.#fence = undefined;
    return false;
  }

  /** Takes text that holds at most one line ending, at its end. */
  add(text: string): void {
    if (text === "") return;
    const pairedFeed = this.#afterReturn && text === "\n";
    this.#afterReturn = text.endsWith("\r");
    if (pairedFeed) return;
    this.#credit += parsesPerCharacter * text.length;
    if (this.atLineStart && this.#afterBlank && /^\S/.test(text)) this.#forgetIfSettled();
    this.#block += text.replace("\r", "\n");
    if (/[\r\n]$/.test(text)) this.#endLine();
    if (this.#block.length > 2 * longestBlock) this.#cutShort();
  }

  /** How much of the view is code, counted from its start. */
  codeLength({ text, open }: View): number | "wait" {
    if (this.#lost || this.#cut || this.#block.length > longestBlock) return 0;
    const lineEnd = text.search(/[\r\n]/);
    const line = lineEnd < 0 ? text : text.slice(0, lineEnd);
    if (/```|~~~|^ {4}|^ {0,3}\t/m.test(this.#block)) {
      const place = this.#place("x");
      if (place === "fence" || place === "indented") return 1;
    }

    const paragraph = this.#paragraph();
    if (!paragraph.includes("`") || !this.#spend(paragraph.length)) return 0;
    const opened = paragraph.slice(plainLength(paragraph));
    if (!/^`[^\n]*$/.test(opened)) return 0;
    const span = /^(`+)(?!`).*?(?<!`)\1(?!`)/s.exec(opened + line)?.[0];
    const length = (span?.length ?? Infinity) - opened.length;
    if (lineEnd < 0 && open && length >= line.length) return "wait";
    if (length <= 0 || length > line.length || length === lookAhead) return 0;

    const whole = paragraph + line.slice(0, length);
    // Where maths is rendered, a dollar sign before a span can pair with one inside it.
    if (/\$.*\$/s.test(whole) && whole.replace(/(`+)[^`]*\1/g, "").includes("$")) return 0;
    if (whole.includes("|")) {
      // Cells are split before spans are paired, and the next line can make this one a table's head.
      const next = /^[^\r\n]*(?:\r\n?|\n)([ \t>|:-]*)([^]?)/.exec(text);
      const splits = whole.replace(/(`+)[^`]*\1/g, "").split("|").length < whole.split("|").length;
      if (splits && !next?.[2] && open) return "wait";
      const unseen = !next?.[2] && text.length === lookAhead;
      const rule = /^[\r\n]?$/.test(next?.[2] ?? "") && tableRule.test(next?.[1] ?? "");
      if (splits && (unseen || rule || tableRule.test(paragraph))) return 0;
    }
    return this.#place(line.slice(0, length)) === "span" ? length : 0;
  }

  /** Whether the character at `offset` in `text`, written next, is in a link's destination. */
  isDestination(text: string, offset: number): boolean {
    return this.#place(text, offset) === "destination";
  }

  #paragraph(): string {
    return this.#block.slice(Math.max(this.#fenceEnd, this.#block.lastIndexOf("\n\n") + 1));
  }

  #spend(characters: number): boolean {
    if (this.#credit < characters) return false;
    this.#credit -= characters;
    return true;
  }

  #place(next: string, offset = 0): Place {
    const length = this.#block.length + next.length;
    // Each parse has a fixed cost too.
    if (this.#lost || this.#cut || length > longestBlock || !this.#spend(length + 64))
      return "other";
    return placeOf(this.#block + next, this.#block.length + offset);
  }

  /** Few blocks go on past a blank line into an unindented one. */
  #forgetIfSettled(): void {
    if (this.#lost || !lasting.test(this.#block) || this.#place("x") === "block-start") {
      this.#block = "";
      this.#lineStart = this.#fenceEnd = 0;
      this.#cut = false;
    } else if (this.#cut || this.#block.length > longestBlock) this.#lost = true;
  }

  #cutShort(): void {
    this.#lost ||= lasting.test(this.#block);
    this.#cut = true;
    const dropped = this.#block.length - longestBlock - 1;
    this.#block = this.#block.slice(dropped);
    this.#lineStart = Math.max(0, this.#lineStart - dropped);
    this.#fenceEnd = 0;
  }

  #endLine(): void {
    const line = this.#block.slice(this.#lineStart);
    this.#lineStart = this.#block.length;
    this.#afterBlank = /^[ \t]*\n$/.test(line);
    const marker = /^([ \t>*+\d.)-]*)(```|~~~|\$\$)/.exec(line);
    if (!marker) return;
    const [, lead = "", mark] = marker;
    const wasOpen = this.#lastFence;
    const above = this.#paragraph().slice(0, -line.length);
    // Some parsers let a definition run on into a fence's first line.
    const swallowed = /^[^\n[a-z]*\[[^[\]]*(?:\]:|(?![^]))/im.test(above.slice(-lookAhead));
    const prefix = wasOpen ?? lead.replace(/[^>\t]/g, " ");
    const open = this.#place(`${prefix}x`, prefix.length) === "fence";
    this.#fence = this.#lastFence = open ? prefix : undefined;
    // A maths block can hide a fence's opening, and some parsers close a fence on mixed marks.
    if (mark === "$$") this.#mathsMarks += line.split("$$").length - 1;
    else if (this.#mathsMarks % 2 === 1 || swallowed || /`~|~`|[`~] *\t/.test(line))
      this.#lost = true;
    if (this.#lost) this.#fence = undefined;
    if (wasOpen !== undefined) this.#fenceEnd = this.#block.length;
  }
}
