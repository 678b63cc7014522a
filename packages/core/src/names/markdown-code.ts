// Finds the text that every Markdown parser shows as code. It follows only plain Markdown, in one
// pass, and calls nothing code where it cannot follow. A full parser would tell us only its own
// reading, and can take many seconds on a few kilobytes of nested lists.
import { Paragraph } from "./markdown-spans.ts";
import { isDrawn } from "./renderer.ts";

/** A quote, or a list item by the width of its marker. */
type Container = ">" | number;

const deepest = 16;
const blank = /^[ \t]*$/;
const fenceOpening = /^( {0,3})(`{3,}(?=[^`|]*$)|~{3,}(?=[^`~|]*$))(.*)$/s;
const fenceLike =
  /^[ \t>*+\d.)-]*(?:\[\^[^\]]*\]:[ \t>*+\d.)-]*){0,16}(?:```(?![^`]+```)|~~~|\$\$(?!.*\$\$))/s;
const listMarker = /^ {0,3}(?:[-+*]|(\d{1,9})[.)]) {1,4}(?=\S)/;
const rule = /^[ \t>|:]*[-=*_][ \t|:=*_-]*$/;
/** HTML or a definition, either of which can take in the lines that follow. */
const swallowing = /^[ \t>*+\d.)-]*(?:<|\[(?:[^[\]\\]|\\.)*(?:\]:|\\?$))/s;
/** What a paragraph's line can start with, and be no other block. */
const plainStart = /^ {0,3}(?![-+*][ \t]|[-+*]$|\d+[.)](?:[ \t]|$)|>)\S/;

/** A line without the marks of the containers that it continues, and how many those are. */
function inside(line: string, containers: readonly Container[]): [string, number] {
  let rest = line;
  for (const [depth, container] of containers.entries()) {
    const width = container === ">" ? /^ {0,3}> ?/.exec(rest)?.[0].length : container;
    if (width === undefined) return [rest, depth];
    if (container !== ">" && !/^ *$/.test(rest.slice(0, width))) return [rest, depth];
    rest = rest.slice(width);
  }
  return [rest, containers.length];
}

class Reader {
  readonly #lines: string[];
  /** Undefined where parsers may differ on them. */
  #containers: Container[] | undefined = [];
  #paragraph: Paragraph | undefined;
  #afterBlank = true;
  /** The block before was indented code, or may have been. */
  #afterIndented = false;
  #inComment = false;

  constructor(lines: string[]) {
    this.#lines = lines;
  }

  /** Empties the code among the lines, as far as it can follow. */
  read(): void {
    for (let at: number | undefined = 0; at !== undefined && at < this.#lines.length;) {
      at = this.#step(at);
    }
  }

  /** Gives the number of the next line to read, or undefined to give up. */
  #step(at: number): number | undefined {
    const line = this.#lines[at] ?? "";
    const afterBlank = this.#afterBlank;
    this.#afterBlank = blank.test(line);
    if (this.#inComment || /^<!--[^>]*$/.test(line)) return this.#comment(at);
    if (this.#afterBlank) {
      this.#paragraph = undefined;
      this.#containers?.splice(inside("", this.#containers)[1]);
      return at + 1;
    }
    // No block goes on past a blank line into an unindented one.
    if (afterBlank && /^\S/.test(line)) this.#containers = [];
    if (afterBlank && this.#containers?.length === 0 && /^(?: {4}|\t)/.test(line)) {
      this.#lines[at] = "";
      this.#afterBlank = this.#afterIndented = true;
      return at + 1;
    }

    const rest = this.#enter(line);
    this.#afterIndented = rest === undefined;
    const fence = rest === undefined ? null : fenceOpening.exec(rest);
    if (fence) return this.#fence(at, fence);
    if (fenceLike.test(line)) return undefined;
    if (swallowing.test(line)) this.#containers = undefined;
    const paragraph = (this.#paragraph ??= new Paragraph());
    if (!this.#containers) paragraph.distrust();
    if ([line, this.#lines[at + 1] ?? ""].some((one) => rule.test(one))) paragraph.mayBeTable();
    const prose = paragraph.withoutSpans(line);
    if (prose === undefined) return undefined;
    this.#lines[at] = prose;
    return at + 1;
  }

  /** Brings the containers up to date, and gives what the line holds within them. */
  #enter(line: string): string | undefined {
    const containers = this.#containers;
    if (!containers) return undefined;
    const [within, depth] = inside(line, containers);
    const left = containers.splice(depth);
    let rest = within;
    while (containers.length < deepest && !rule.test(rest)) {
      const [marker, number = "1"] = /^ {0,3}> ?/.exec(rest) ?? listMarker.exec(rest) ?? [];
      // Only a list that starts at 1 interrupts a paragraph or, for some parsers, indented code.
      const continues = containers.length === depth && typeof left[0] === "number";
      const interrupts = (this.#paragraph !== undefined || this.#afterIndented) && !continues;
      if (marker === undefined || (interrupts && number !== "1")) break;
      containers.push(marker.includes(">") ? ">" : marker.length);
      rest = rest.slice(marker.length);
    }
    const opened = containers.length > depth;
    const mayBeLazy =
      this.#paragraph && left.length > 0 && !opened && !/^(?:#+ |```|~~~)/.test(line);
    if (mayBeLazy || !(plainStart.test(rest) || rest === "")) this.#containers = undefined;
    else if (rest === "") this.#paragraph = undefined;
    return this.#containers && rest;
  }

  #fence(start: number, [, indent = "", marks = "", info = ""]: string[]): number | undefined {
    const containers = this.#containers ?? [];
    const closing = new RegExp(`^ {0,3}${marks}+ *$`);
    this.#paragraph = undefined;
    for (let at = start + 1; at < this.#lines.length; at++) {
      const [rest, depth] = inside(this.#lines[at] ?? "", containers);
      if (depth < containers.length) return undefined;
      if (closing.test(rest)) return rest.startsWith(indent) ? at + 1 : undefined;
      // Some parsers close a fence on a line that only nearly does, or on a line that is set back.
      const text = rest.trim();
      if (text.startsWith(marks) && /^[`~]*$/.test(text)) return undefined;
      if (text !== "" && !rest.startsWith(indent)) return undefined;
      if (!isDrawn(info)) this.#lines[at] = "";
    }
    return undefined;
  }

  /** A comment goes on past blank lines, but only for a parser that takes HTML. */
  #comment(at: number): number | undefined {
    const line = this.#lines[at] ?? "";
    this.#containers = undefined;
    this.#inComment = !line.includes("-->");
    return /[<>`]|~~~|\$\$/.test(line.replace(/^<!--|-->$/g, "")) ? undefined : at + 1;
  }
}

/** A text without its fenced blocks, indented blocks and code spans. */
export function withoutCode(text: string): string {
  const parts = text.split(/(\r\n?|\n)/);
  const lines = parts.filter((_, at) => at % 2 === 0);
  new Reader(lines).read();
  return lines.map((line, at) => line + (parts[2 * at + 1] ?? "")).join("");
}
