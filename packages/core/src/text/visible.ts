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

/** A string in double quotes, for JSON or YAML, with the same characters written as escapes. */
export function visiblyQuoted(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text)
    .replace(unseen, (char) => char.split("").map(escape).join(""))
    .replace(/ {4,}/g, (run) => escape(" ").repeat(run.length));
}
