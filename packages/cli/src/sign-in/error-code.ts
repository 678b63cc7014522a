/** All that may be shown of an error in an exchange of tokens: its own text may quote one. */
export function codeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === "string" && /^([A-Z_]{1,40}|[a-z_]{1,40})$/.test(code)
    ? code
    : "no valid answer";
}
