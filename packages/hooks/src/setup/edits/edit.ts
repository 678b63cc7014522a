/** An item of a list, or a value, that set-up puts into a file of settings. */
export type Setting = { readonly path: readonly string[] } & (
  | { readonly item: string }
  /** `was` is the user's own value, which it stands in for. */
  | { readonly value: boolean; readonly was?: unknown }
);

/**
 * Brings our part of a file up to date, and leaves the rest as it is. `owned` are the settings that
 * we have added, as the user may have written the same ones.
 */
export type Edit = (
  text: string,
  owned: readonly Setting[],
) => { readonly text: string; readonly owned: readonly Setting[] };

export const BOM = "\uFEFF";

export function splitBom(text: string): [bom: string, rest: string] {
  return text.startsWith(BOM) ? [BOM, text.slice(1)] : ["", text];
}

export function lineBreakOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
