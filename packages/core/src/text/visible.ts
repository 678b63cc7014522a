const unseen = /[\p{C}\p{Default_Ignorable_Code_Point}\u2800]|[^\S ]/gu;
const named: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/**
 * Spells out control, direction and invisible characters and long runs of spaces, so that text
 * cannot hide anything from its reader or drive a terminal.
 *
 * @example
 * visible("pay\u202e\n"); // "pay\\u{202e}\\n"
 */
export function visible(text: string): string {
  if (!/[^ -~]| {4}/.test(text)) return text;
  return text
    .replace(unseen, (char) => named[char] ?? `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`)
    .replace(/ {4,}/g, (run) => `\\{${run.length} spaces}`);
}
