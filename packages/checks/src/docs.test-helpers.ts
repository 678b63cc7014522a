import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../scripts/workspaces.mjs";

export const pages = globSync(["*.md", "docs/**/*.md", "{packages,apps,examples}/*/README.md"], {
  cwd: root,
}).sort();

export const read = (page) => readFileSync(join(root, page), "utf8");

const BLOCK = /^( *)(?:<!-- (example|output)(?:: (\S+))? -->\n+\1)?```(\w*).*\n([^]*?)^\1```$/gm;

/** A page without its fenced blocks. */
export const proseOf = (page) => read(page).replace(BLOCK, "");

/** The fenced blocks of a page, each with the mark before it. CONTRIBUTING.md explains the marks. */
export function blocksIn(page) {
  const text = read(page);
  return [...text.matchAll(BLOCK)].map(
    ({ 1: indent, 2: mark, 3: file, 4: language, ...found }) => ({
      place: `${page}:${text.slice(0, found.index).split("\n").length}`,
      mark,
      file,
      language,
      code: found[5].replace(new RegExp(`^${indent}`, "gm"), ""),
    }),
  );
}

/** The examples of a page, each with the output that the page shows for it. */
export function examplesIn(page) {
  return blocksIn(page).flatMap((block, index, blocks) => {
    const next = blocks[index + 1];
    const output = next?.mark === "output" ? next.code : undefined;
    return block.mark === "example" ? [{ ...block, output }] : [];
  });
}

/** The lines of a shell block, with continued lines joined and comments left out. */
export const linesOf = (code) =>
  code
    .replace(/\\\n/g, " ")
    .split("\n")
    .filter((line) => !/^\s*(#|$)/.test(line));

/** What a shell would pass to `chaincaps`, if that is the command on this line. */
export function argumentsOf(line) {
  const [, rest] =
    /^(?:\$ )?(?:\w+=\S+ )*(?:npx |npm run )?chaincaps (?:-- )?(.*)/.exec(line.trim()) ?? [];
  const words = rest?.match(/(?:'[^']*'|"[^"]*"|\S)+/g);
  if (!words) return undefined;
  const end = words.findIndex((word) => /^(#|\||&|\d?>|<$)/.test(word));
  return words
    .slice(0, end < 0 ? undefined : end)
    .map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
}

/** `printed` as the page shows it if the two agree, where `…` stands for any text. */
export function abridged(printed, shown) {
  const tidy = (text) => text.replace(/ +$/gm, "").trim();
  const parts = tidy(shown)
    .split("…")
    .map((part) => part.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${parts.join("[^]*?")}$`).test(tidy(printed)) ? shown : printed;
}
