import { isDeepStrictEqual } from "node:util";
import { ChainCapsError } from "@chaincaps/core";
import { isRecord } from "@chaincaps/core/engine";
import { parseSyntax } from "@chaincaps/mcp/client-config";
import { applyEdits, modify, visit } from "jsonc-parser";
import { valueAt } from "../../event.ts";
import { lineBreakOf, splitBom } from "./edit.ts";

type Path = readonly (string | number)[];

/** The first line with a comment or a comma at the end of a list, which strict JSON has not. */
export function firstLaxLine(text: string): number | undefined {
  const lines: number[] = [];
  const onError = (_code: unknown, _offset: number, _length: number, line: number) =>
    void lines.push(line + 1);
  visit(text, { onError }, { disallowComments: true });
  return lines[0];
}

/** A JSON object, edited in place and in its own layout. */
export class JsonDocument {
  readonly #file: string;
  readonly #bom: string;
  #body: string;

  constructor(text: string, file: string) {
    const [bom, body] = splitBom(text);
    this.#file = file;
    this.#bom = bom;
    this.#body = body.trim() ? body : "{}\n";
    this.objectAt([]);
  }

  get text(): string {
    return this.#bom + this.#body;
  }

  get(path: Path): unknown {
    return valueAt(parseSyntax(this.#body, "json", this.#file).value, path);
  }

  objectAt(path: Path): Readonly<Record<string, unknown>> {
    if (path.length > 0) this.objectAt(path.slice(0, -1));
    const value = this.get(path);
    if (value === undefined) return {};
    if (isRecord(value) && !Array.isArray(value)) return value;
    throw this.#mistake(path, "must be an object");
  }

  listAt(path: Path): readonly unknown[] {
    if (typeof path.at(-2) !== "number") this.objectAt(path.slice(0, -1));
    const value = this.get(path);
    if (value === undefined) return [];
    if (Array.isArray(value)) return value;
    throw this.#mistake(path, "must be a list");
  }

  /** With `undefined`, removes a key. */
  set(path: Path, value: unknown): void {
    // Parsed objects have no prototype, which the comparison would mind.
    const holds = () => isDeepStrictEqual(structuredClone(this.get(path)), structuredClone(value));
    if (holds()) return;
    const indent = /^[ \t]+(?=")/m.exec(this.#body)?.[0] ?? "  ";
    const formattingOptions = {
      eol: lineBreakOf(this.#body),
      insertSpaces: !indent.includes("\t"),
      tabSize: indent.length,
    };
    this.#body = applyEdits(
      this.#body,
      modify(this.#body, [...path], value, { formattingOptions }),
    );
    // Of two equal keys the edit finds the first, and a host takes the last.
    if (!holds()) throw this.#mistake(path, "is under a key that is given twice");
  }

  append(path: Path, item: unknown): void {
    const { length } = this.listAt(path);
    if (length === 0) this.set(path, [item]);
    else this.set([...path, length], item);
  }

  /** Removes an item or a key, and whatever that leaves empty. */
  remove(path: Path): void {
    const [parent, last] = [path.slice(0, -1), path.at(-1)];
    if (parent.length > 0 && Object.keys(this.get(parent) ?? {}).length === 1) this.remove(parent);
    else if (typeof last === "string") this.set(path, undefined);
    else this.set(parent, this.listAt(parent).toSpliced(last ?? 0, 1));
  }

  #mistake(path: Path, problem: string): ChainCapsError {
    const subject = path.length > 0 ? path.join(".") : "the file";
    return new ChainCapsError("invalid-input", `${this.#file}: ${subject} ${problem}.`);
  }
}
