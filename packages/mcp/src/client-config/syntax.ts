import { ChainCapsError, limits } from "@chaincaps/core";
import { nestsDeeperThan } from "@chaincaps/core/engine";
import {
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import {
  type AST,
  getStaticTOMLValue,
  ParseError as TomlError,
  parseTOML,
} from "toml-eslint-parser";

export type Format = "json" | "toml";
export type Range = readonly [start: number, end: number];

/** Where a key stands in the text. In TOML one path can have several places. */
export interface Place {
  readonly path: readonly string[];
  readonly key: Range;
  /** The path of the object or table that it is written in. */
  readonly parent: readonly string[];
  /** The pair or table that the key is part of. */
  readonly whole: Range;
  readonly value?: Range | undefined;
  readonly items?: readonly Range[] | undefined;
  /** Whether commas separate it from its neighbours. */
  readonly inBraces: boolean;
}

export interface Syntax {
  readonly value: unknown;
  readonly places: readonly Place[];
}

/** Parses JSON with comments, or TOML. An error names the line, and never quotes it. */
export function parseSyntax(text: string, format: Format, file: string): Syntax {
  try {
    const { value, findPlaces } = parse(text, format, file);
    if (!nestsDeeperThan(limits.inputDepth, value)) return { value, places: findPlaces() };
  } catch (error) {
    // The parsers recurse, and have no limit of their own.
    if (!(error instanceof RangeError)) throw error;
  }
  const message = `${file}: it nests more than ${limits.inputDepth} levels deep.`;
  throw new ChainCapsError("invalid-input", message);
}

function parse(text: string, format: Format, file: string) {
  const invalid = (offset: number, problem: string) => {
    const lines = text.slice(0, offset).split("\n");
    const position = `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    return new ChainCapsError(
      "invalid-input",
      `${position}: not valid ${format.toUpperCase()} (${problem}).`,
    );
  };
  if (format === "toml") {
    try {
      const program = parseTOML(text, { tomlVersion: "1.1" });
      return {
        value: getStaticTOMLValue(program),
        findPlaces: () => program.body[0].body.flatMap(tomlPlaces),
      };
    } catch (error) {
      throw error instanceof TomlError ? invalid(error.index, error.message) : error;
    }
  }
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first || !root) {
    const problem = (first ? printParseErrorCode(first.error) : "empty")
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw invalid(first?.offset ?? 0, problem);
  }
  return { value: getNodeValue(root) as unknown, findPlaces: () => jsonPlaces(root, []) };
}

function jsonPlaces(node: Node, parent: readonly string[]): Place[] {
  const rangeOf = ({ offset, length }: Node): Range => [offset, offset + length];
  return (node.type === "object" ? (node.children ?? []) : []).flatMap((property) => {
    const [key, value] = property.children ?? [];
    if (!key || !value) return [];
    const path = [...parent, String(key.value)];
    const items = value.type === "array" ? value.children?.map(rangeOf) : undefined;
    const place = {
      path,
      parent,
      key: rangeOf(key),
      whole: rangeOf(property),
      value: rangeOf(value),
      items,
      inBraces: true,
    };
    return [place, ...jsonPlaces(value, path)];
  });
}

function tomlPlaces(node: AST.TOMLKeyValue | AST.TOMLTable): Place[] {
  const visit = (at: typeof node, parent: readonly string[], inBraces: boolean): Place[] => {
    const path = [...parent, ...getStaticTOMLValue(at.key)];
    const value = at.type === "TOMLKeyValue" ? at.value : undefined;
    const own = at.key.keys.map((key, index): Place => {
      const isLast = index === at.key.keys.length - 1;
      return {
        path: path.slice(0, parent.length + index + 1),
        parent,
        key: key.range,
        whole: at.range,
        value: isLast ? value?.range : undefined,
        items:
          isLast && value?.type === "TOMLArray"
            ? value.elements.map(({ range }) => range)
            : undefined,
        inBraces,
      };
    });
    const inner =
      at.type === "TOMLTable" ? at.body : value?.type === "TOMLInlineTable" ? value.body : [];
    return [...own, ...inner.flatMap((pair) => visit(pair, path, value !== undefined))];
  };
  return visit(node, [], false);
}
