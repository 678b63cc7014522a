import type { Renderer } from "@chaincaps/core/kit";
import { findBareUrl } from "./bare-url.ts";
import { lookAhead, nothing, type Candidate, type Finding, type View } from "./candidate.ts";
import { findDestination } from "./destination.ts";
import { findTag } from "./html-tag.ts";
import type { Judge } from "./judge.ts";
import { Written } from "./written.ts";

/** No link takes effect before one of these, so all else is passed on at once. */
const marks = /[\r\n<(:./&\\]/g;
const lineEnds = /[\r\n]/g;

/**
 * Copies a reply, and stops at each place where a link could take effect until it is judged.
 * It always looks back at what it wrote, never at what it read, so defusing cannot form a new link.
 */
export class Scanner {
  readonly #judge: Judge;
  readonly #renderer: Renderer;
  readonly #written = new Written();
  #unread = "";
  /** The offset of the unread text in the whole reply. */
  #offset = 0;
  #clearedTo = 0;
  #output = "";
  #word = "";
  #inFencedLine = false;
  #sawHtml = false;

  constructor(judge: Judge, renderer: Renderer) {
    this.#judge = judge;
    this.#renderer = renderer;
  }

  /** How much text has come in. */
  get length(): number {
    return this.#offset + this.#unread.length;
  }

  async scan(chunk: string, last: boolean): Promise<string> {
    this.#unread += chunk;
    while (this.#unread !== "") {
      const step = this.#step(last);
      if (step === "wait") break;
      if (typeof step === "number") this.#copy(step);
      else await this.#settle(step, this.#view(last));
    }
    const output = this.#output;
    this.#output = "";
    return output;
  }

  #view(last: boolean): View {
    const text = this.#unread.slice(0, lookAhead);
    const open = !last && text.length < lookAhead;
    return { text, open, before: this.#word, renderer: this.#renderer };
  }

  /** Gives the length of text to copy as it is, or a link to judge. */
  #step(last: boolean): "wait" | number | Candidate {
    if (!this.#inFencedLine && this.#written.atLineStart) {
      const fenced = this.#written.continuesFence(this.#view(last));
      if (fenced === "wait") return "wait";
      this.#inFencedLine = fenced;
    }
    const stops = this.#inFencedLine ? lineEnds : marks;
    stops.lastIndex = 0;
    const stop = stops.exec(this.#unread)?.index ?? this.#unread.length;
    if (this.#inFencedLine) {
      this.#inFencedLine = stop === this.#unread.length;
      this.#output += this.#take(stop + 1);
      return 0;
    }
    if (stop > 0) return stop;

    const view = this.#view(last);
    const finding = this.#find(view);
    if (finding === "wait") return "wait";
    if (!("targets" in finding)) {
      this.#clear(finding.cleared);
      return 1;
    }
    if (this.#judge.matters(finding)) {
      const code = this.#written.codeLength(view);
      if (code !== 0) return code;
    }
    return finding;
  }

  #find(view: View): Finding {
    const mark = view.text.charAt(0);
    if (mark === "\r" || mark === "\n") return nothing;
    if (mark === "<") return findTag(view, this.#sawHtml || this.#written.opensHtml);
    if ((mark === "(" || mark === ":") && this.#word.endsWith("]")) return findDestination(view);
    return mark === "(" || this.#offset < this.#clearedTo ? nothing : findBareUrl(view);
  }

  async #settle(candidate: Candidate, { text }: View): Promise<void> {
    if (!(await this.#judge.allows(candidate, this.#offset, this.#word.length))) {
      this.#take(candidate.defused.length);
      this.#write(candidate.defused.text);
      // What was cleared as part of a URL is now text in its own right.
      this.#clearedTo = 0;
      return;
    }
    if (/^<\/?[a-z][a-z\d-]*[\s/>]/i.test(text)) this.#sawHtml = true;
    this.#clear(candidate.cleared);
    const whole = text.slice(0, candidate.length + 1);
    // Text right after a link's closing parenthesis is no part of its URL, if it really is a link.
    const touches = candidate.cleared === 0 && /^\(<?https?:[^\s<>`|\]]*>?\)$/i.test(whole);
    if (touches && this.#written.isDestination(whole, 2)) this.#clear(candidate.length);
    this.#copy(candidate.pass);
  }

  #clear(length: number): void {
    this.#clearedTo = Math.max(this.#clearedTo, this.#offset + length);
  }

  #take(length: number): string {
    const text = this.#unread.slice(0, length);
    this.#unread = this.#unread.slice(length);
    this.#offset += text.length;
    return text;
  }

  #copy(length: number): void {
    this.#write(this.#take(length));
  }

  #write(text: string): void {
    this.#output += text;
    for (const piece of text.split(/(?<=[\r\n])/)) this.#written.add(piece);
    const tail = (this.#word + text).slice(-128);
    this.#word = tail.slice(tail.split("").findLastIndex((unit) => " \t\r\n".includes(unit)) + 1);
  }
}
