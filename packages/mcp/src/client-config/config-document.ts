import { ChainCapsError } from "@chaincaps/core";
import { at } from "../wire/packet.ts";
import { type Format, parseSyntax, type Place, type Range, type Syntax } from "./syntax.ts";

type Path = readonly string[];

/** A config's text, with edits that touch nothing but the characters that they are about. */
export class ConfigDocument {
  readonly format: Format;
  readonly file: string;
  #text: string;
  #syntax: Syntax;

  constructor(text: string, file: string) {
    this.format = /\.toml$/i.test(file) ? "toml" : "json";
    this.file = file;
    this.#text = text;
    this.#syntax = parseSyntax(text, this.format, file);
  }

  get text(): string {
    return this.#text;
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
    const end = whole[1] + this.#text.slice(whole[1]).search(/\r?\n|$/);
    this.#splice([[end, end]], `${indent ?? this.#lineBreak()}${pair}`);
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

  // A comma at the end of a comment is not the one that separates two pairs.
  #endsWithComma({ whole, path }: Place): boolean {
    const previous = this.#syntax.places.findLast(
      (place) => place.path.length === path.length && place.whole[1] <= whole[0],
    );
    return /^\s*,\s*$/.test(this.#text.slice(previous?.whole[1] ?? 0, whole[0]));
  }

  #placesOf(path: Path): Place[] {
    return this.#syntax.places.filter(
      (place) =>
        place.path.length === path.length && place.path.every((key, index) => key === path[index]),
    );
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
    return start > 0 && /^[ \t]*$/.test(indent) ? this.#lineBreak() + indent : undefined;
  }

  #lineBreak(): string {
    return this.#text.includes("\r\n") ? "\r\n" : "\n";
  }

  #key(name: string): string {
    return this.format === "toml" && /^[\w-]+$/.test(name) ? name : JSON.stringify(name);
  }

  #splice(ranges: readonly Range[], source: string): void {
    for (const [start, end] of ranges.toSorted((a, b) => b[0] - a[0])) {
      this.#text = this.#text.slice(0, start) + source + this.#text.slice(end);
    }
    this.#syntax = parseSyntax(this.#text, this.format, this.file);
  }
}
