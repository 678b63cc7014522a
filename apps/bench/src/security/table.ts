/** The lines of a Markdown table whose first column is text, and whose others are figures. */
export function markdownTable(rows: readonly (readonly string[])[]): string[] {
  const [head = [], ...body] = rows;
  const widths = head.map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  const rule = widths.map((width, at) => (at === 0 ? "-" : ":").padStart(width, "-"));
  const pad = (cell: string, at: number) =>
    at === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[at] ?? 0);
  return [head, rule, ...body].map((row) => `| ${row.map(pad).join(" | ")} |`);
}
