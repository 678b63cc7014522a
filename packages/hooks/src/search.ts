// A search of a folder leaves out what the chat may not see, and what would narrow it unasked.
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { type Answer, textAt, type ToolUse } from "./event.ts";
import type { Scene } from "./scene.ts";

const MOST_HIDDEN = 500;

/** From any folder, as the host does not say where its globs start. It splits them at spaces and commas. */
function excluding(path: string): string {
  return `!**/${path.replace(/[^\w./-]/gu, (char) => (char > "~" ? "*" : "?")).replace(/\*+/g, "*")}`;
}

export function leftOut(paths: readonly string[]): string {
  const more = paths.length > 8 ? ` and ${paths.length - 8} more` : "";
  return `${paths.slice(0, 8).join(", ")}${more}`;
}

export async function beforeSearch(
  { conversation }: Scene,
  use: ToolUse,
  folder: string,
): Promise<Answer> {
  const fence = await conversation.confine({ tool: use.tool, args: use.input, folder });
  if (fence.status !== "confined") return { deny: fence.message };
  const root = realpathSync(folder);
  const hidden = fence.hidden
    .map((path) => relative(root, path))
    .filter((path) => !path.startsWith("../"));
  if (hidden.length === 0) return {};
  if (hidden.length > MOST_HIDDEN || hidden.includes(""))
    return {
      deny: "ChainCaps would have to leave too much out of this search. Search a smaller folder.",
    };
  const glob = [textAt(use.input, "glob") ?? [], hidden.map(excluding)].flat().join(" ");
  const note = `ChainCaps left restricted files out of this search: ${leftOut(hidden)}.`;
  return { input: { ...use.input, glob }, note };
}
