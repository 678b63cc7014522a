import { ChainCapsError } from "@chaincaps/core";
import { at } from "../wire/packet.ts";
import { type Format, parseSyntax, type Place, type Range, type Syntax } from "./syntax.ts";

type Path = readonly string[];

/** Part of a document's text. In an excerpt, one without an `origin` is there only so that it parses. */
interface Piece {
  text: string;
  readonly origin?: Range;
}

/** A config's text, with edits that touch nothing but the characters that they are about. */
export class ConfigDocument {
  readonly format: Format;
  readonly file: string;
  readonly #pieces: readonly Piece[];
  #lineBreak: string;
  #text = "";
  #syntax: Syntax = { value: undefined, places: [] };
  #byPath = new Map<string, Place[]>();

  constructor(text: string | readonly Piece[], file: string) {
    this.format = /\.toml$/i.test(file) ? "toml" : "json";
    this.file = file;
    this.#pieces = typeof text === "string" ? [{ text, origin: [0, text.length] }] : text;
    this.#parse();
    this.#lineBreak = this.#text.includes("\r\n") ? "\r\n" : "\n";
  }

  get(path: Path): unknown {
    return at(this.#syntax.value, ...path);
  }

  /** Whether the path is a key with a value after it, as a TOML table is not. */
  isPair(path: Path): boolean {
    return this.#placesOf(path).some(({ value }) => value !== undefined);
  }

  /** A value as it is written, or an item of it. */
  source(path: Path, index?: number): string {
    const { value, items } = this.#pair(path);
    return this.#text.slice(...((index === undefined ? value : items?.[index]) ?? [0, 0]));
  }

  replace(path: Path, source: string): void {
    this.#splice([this.#pair(path).value], source);
  }

  rename(path: Path, name: string): void {
    this.#splice(
      this.#placesOf(path).map(({ key }) => key),
      this.#key(name),
    );
  }

  /** Adds a pair after the one at `path`, laid out like it. */
  insertAfter(path: Path, name: string, source: string): void {
    const { whole, key, value, inBraces } = this.#pair(path);
    const indent = this.#indentAt(whole[0]);
    const dotted = this.#text.slice(whole[0], key[0]);
    const space = value[0] - key[1] > 1 ? " " : "";
    const sign = this.format === "toml" ? " = " : `:${space}`;
    const pair = `${dotted}${this.#key(name)}${sign}${source}`;
    if (inBraces) return this.#splice([[whole[1], whole[1]]], `,${indent ?? space}${pair}`);
    const end = this.#lineEnd(whole[1]);
    this.#splice([[end, end]], `${indent ?? this.#lineBreak}${pair}`);
  }

  remove(path: Path): void {
    for (let [place] = this.#placesOf(path); place; [place] = this.#placesOf(path)) {
      const [start, end] = place.whole;
      const before = this.#text.slice(0, start);
      const lead = before.length - before.trimEnd().length;
      const comma = place.inBraces
        ? /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*,/.exec(this.#text.slice(end))
        : null;
      if (!place.inBraces) this.#splice([[start - (this.#indentAt(start)?.length ?? 0), end]], "");
      else if (this.#endsWithComma(place)) this.#splice([[start - lead - 1, end]], "");
      else
        this.#splice(
          [
            [start, end],
            ...(comma ? [[end + comma[0].length - 1, end + comma[0].length] as const] : []),
          ],
          "",
        );
    }
  }

  /** Like an array's `splice`. New items go before one that stays, or into an empty list. */
  spliceItems(path: Path, index: number, count: number, sources: readonly string[] = []): void {
    const { value, items = [] } = this.#pair(path);
    const start = items[index]?.[0] ?? value[0] + 1;
    const kept = items[index + count];
    if (!kept) {
      const end = items.at(-1)?.[1] ?? start;
      const comma = /^\s*,/.exec(this.#text.slice(end, value[1]))?.[0] ?? "";
      return this.#splice([[start, end + comma.length]], sources.join(", "));
    }
    const gap = this.#indentAt(start) ?? " ";
    this.#splice([[start, kept[0]]], sources.map((source) => `${source},${gap}`).join(""));
  }

  /**
   * Lets `edit` work inside each entry, and gives the text that results. Every edit parses its
   * document again, so an entry gets one that holds nothing else.
   */
  editEach<Entry extends { readonly path: Path }, Result>(
    entries: readonly Entry[],
    edit: (document: ConfigDocument, entry: Entry) => Result,
  ): { results: Result[]; text: string } {
    const excerpts = entries.map(({ path }) => this.#excerpt(path));
    if (!excerpts.every((pieces) => pieces !== undefined))
      return { results: entries.map((entry) => edit(this, entry)), text: this.#text };
    const results = entries.map((entry, index) => {
      const excerpt = new ConfigDocument(excerpts[index] ?? [], this.file);
      excerpt.#lineBreak = this.#lineBreak;
      return edit(excerpt, entry);
    });
    const edited = excerpts.flat().flatMap(({ text, origin }) => (origin ? { text, origin } : []));
    let [text, done] = ["", 0];
    for (const piece of edited.sort((a, b) => a.origin[0] - b.origin[0])) {
      text += this.#text.slice(done, piece.origin[0]) + piece.text;
      done = piece.origin[1];
    }
    return { results, text: text + this.#text.slice(done) };
  }

  /** All that is written at a path. Nothing if it shares commas with its neighbours. */
  #excerpt(path: Path): Piece[] | undefined {
    const places = this.#placesOf(path);
    const cut = (...origin: Range) => ({ text: this.#text.slice(...origin), origin });
    const names = (keys: Path) => keys.map((key) => JSON.stringify(key));
    const braced = places.find(({ inBraces }) => inBraces);
    if (braced) {
      if (places.length > 1 || !braced.value) return undefined;
      const keys = names(braced.parent);
      const [open, close] =
        this.format === "toml"
          ? [`${keys.join(".")} = {`, "}"]
          : [`{${keys.map((key) => `${key}:{`).join("")}`, "}".repeat(keys.length + 1)];
      return [{ text: open }, cut(...braced.whole), { text: close }];
    }
    return places.flatMap(({ parent, whole: [start, end] }, index) => {
      const lineStart = this.#text.lastIndexOf("\n", start) + 1;
      const lineBreak = lineStart === 0 ? 0 : this.#text[lineStart - 2] === "\r" ? 2 : 1;
      const lines = cut(lineStart - lineBreak, this.#lineEnd(end));
      const isInSameTable = parent.length === (places[index - 1]?.parent.length ?? 0);
      if (isInSameTable || parent.length === 0) return [lines];
      return [{ text: `\n[${names(parent).join(".")}]` }, lines];
    });
  }

  // A comma at the end of a comment is not the one that separates two pairs.
  #endsWithComma({ whole, path }: Place): boolean {
    const previous = this.#syntax.places.findLast(
      (place) => place.path.length === path.length && place.whole[1] <= whole[0],
    );
    return /^\s*,\s*$/.test(this.#text.slice(previous?.whole[1] ?? 0, whole[0]));
  }

  #placesOf(path: Path): Place[] {
    return this.#byPath.get(JSON.stringify(path)) ?? [];
  }

  #pair(path: Path): Place & { value: Range } {
    const [place, repeated] = this.#placesOf(path);
    if (place?.value && !repeated) return { ...place, value: place.value };
    throw new ChainCapsError(
      "invalid-input",
      `${this.file}: ${path.join(".")} must be given exactly once.`,
    );
  }

  /** The line break and indentation before an offset that starts its line. */
  #indentAt(offset: number): string | undefined {
    const start = this.#text.lastIndexOf("\n", offset - 1) + 1;
    const indent = this.#text.slice(start, offset);
    return start > 0 && /^[ \t]*$/.test(indent) ? this.#lineBreak + indent : undefined;
  }

  #lineEnd(offset: number): number {
    return offset + this.#text.slice(offset).search(/\r?\n|$/);
  }

  #key(name: string): string {
    return this.format === "toml" && /^[\w-]+$/.test(name) ? name : JSON.stringify(name);
  }

  #splice(ranges: readonly Range[], source: string): void {
    for (const [start, end] of ranges.toSorted((a, b) => b[0] - a[0])) {
      let offset = 0;
      const piece = this.#pieces.find(({ text, origin }) => {
        if (origin && offset <= start && end <= offset + text.length) return true;
        offset += text.length;
        return false;
      });
      if (!piece) throw new Error("An edit reaches outside its entry.");
      piece.text = piece.text.slice(0, start - offset) + source + piece.text.slice(end - offset);
    }
    this.#parse();
  }

  #parse(): void {
    this.#text = this.#pieces.map(({ text }) => text).join("");
    this.#syntax = parseSyntax(this.#text, this.format, this.file);
    this.#byPath = Map.groupBy(this.#syntax.places, ({ path }) => JSON.stringify(path));
  }
}
