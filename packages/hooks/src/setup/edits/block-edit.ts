// Our lines in a file with `#` comments, between two marks at its top.
import { ChainCapsError } from "@chaincaps/core";
import { parseSyntax } from "@chaincaps/mcp/client-config";
import { type Edit, lineBreakOf, splitBom } from "./edit.ts";

const BEGIN = "# From here, chaincaps setup keeps these lines. It takes them out with --undo.";
const END = "# End of the lines of chaincaps setup.";
const SET_ASIDE = "# Set aside by chaincaps setup: ";

function withoutOurs(text: string, file: string): string {
  const lines = text.split(/(?<=\n)/);
  const [begin = -1, end = -1] = [BEGIN, END].map((mark) =>
    lines.findIndex((line) => line.trim() === mark),
  );
  if (begin < 0 !== end < 0 || end < begin) {
    const message = `${file} has lost one of the two comments around our lines. Remove those lines.`;
    throw new ChainCapsError("invalid-input", message);
  }
  if (begin >= 0) lines.splice(begin, end - begin + 1);
  return lines
    .map((line) => (line.startsWith(SET_ASIDE) ? line.slice(SET_ASIDE.length) : line))
    .join("");
}

function block(lines: readonly string[], like: string): string {
  return lines.length > 0 ? [BEGIN, ...lines, END, ""].join(lineBreakOf(like)) : "";
}

export function blockEdit(file: string, lines: readonly string[] = []): Edit {
  return (text) => {
    const [bom, body] = splitBom(text);
    return { text: bom + block(lines, body) + withoutOurs(body, file), owned: [] };
  };
}

/** The user's own part of a TOML file that we may have edited. */
export function ownToml(text: string, file: string): string {
  return withoutOurs(splitBom(text)[1], file);
}

/** `pairs` have dotted keys and no table, so that the user's keys after them stay at the top level. */
export function tomlEdit(file: string, pairs: readonly (readonly [string, string])[]): Edit {
  return (text) => {
    let body = ownToml(text, file);
    const clashes = parseSyntax(body, "toml", file).places.filter(
      ({ path, value }) => value && path.length === 1 && pairs.some(([key]) => key === path[0]),
    );
    for (const [from, end] of clashes.map(({ whole }) => whole).reverse()) {
      const start = body.slice(0, from).lastIndexOf("\n") + 1;
      const aside = body.slice(start, end).replace(/(?<=^|\n)/g, SET_ASIDE);
      body = body.slice(0, start) + aside + body.slice(end);
    }
    const lines = pairs.map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
    const result = block(lines, text) + body;
    parseSyntax(result, "toml", `${file} (with our lines at its top)`);
    return { text: splitBom(text)[0] + result, owned: [] };
  };
}
