import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../scripts/workspaces.mjs";

export const pages = globSync(["*.md", "docs/**/*.md", "{packages,apps,examples}/*/README.md"], {
  cwd: root,
}).sort();

export const read = (page) => readFileSync(join(root, page), "utf8");

/** The fenced blocks of a page that are marked as examples. */
export function examplesIn(page) {
  const blocks = read(page).matchAll(/^<!-- example -->\n+```(\w+)\n([^]*?)^```$/gm);
  return [...blocks].map(([, language, code], index) => ({
    name: `${page} #${index + 1}`,
    language,
    code,
  }));
}
