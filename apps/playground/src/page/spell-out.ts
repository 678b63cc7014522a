import { visible } from "@chaincaps/core";

/** Keeps a text's layout, and spells out the characters that could hide or reorder it. */
export function spellOut(text: string): string {
  return text.replace(/[^\t\n\r -~]+/g, visible);
}
